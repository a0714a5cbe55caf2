// Quotas in Redis or Valkey. Each call is one script, so replicas cannot interleave, and all go by the store's clock.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isIP, Socket } from 'node:net';
import { connect as secure } from 'node:tls';
import { AbstractConnector, Redis } from 'ioredis';
import { redisUrl } from '../../resources/mixer/params.ts';
import type { Context, Grant } from '../api.ts';
import { MIXER_LIMITS } from '../limits.ts';
import { leaseOf, splitLease } from './counters.ts';
import type { Limit } from './quota-limits.ts';

const TIMEOUT_MS = 1000;
const RECONNECT_MS = 500;

/** KEYS: the shares by when they expire, and their amounts with the total. */
const DROP = `
local function drop(share)
  local amount = redis.call('HGET', KEYS[2], share)
  if redis.call('ZREM', KEYS[1], share) == 1 and amount then
    redis.call('HINCRBY', KEYS[2], 'total', '-' .. amount)
    redis.call('HDEL', KEYS[2], share)
  end
end
`;

const ALLOCATE = `${DROP}
local amount, most, life, step, share = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for _, old in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now)) do drop(old) end
-- A store that is short of memory may evict one key and not the other. The total would then never fall.
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('DEL', KEYS[2]) end
if (redis.call('HGET', KEYS[2], 'total') or 0) + amount > most then return 0 end
local start = now
if step > 0 then
  start = (math.floor(now / step) + 1) * step
  share = string.format('%d', start)
end
redis.call('ZADD', KEYS[1], 'NX', start + life, share)
redis.call('HINCRBY', KEYS[2], share, amount)
redis.call('HINCRBY', KEYS[2], 'total', amount)
for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, life + step) end
return 1`;

type Script = (...args: (string | number)[]) => Promise<number>;

export interface Store {
  allocate(limit: Limit, amount: number): Promise<Grant>;
  release(lease: string): Promise<void>;
  close(): void;
}

function clientFor(url: URL, { connect }: Context): Redis {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  class Connector extends AbstractConnector {
    constructor() {
      super(0);
    }

    // A rejection would end the client for good, where a broken stream makes it try again.
    async connect(): Promise<Socket> {
      const socket = await connect({ host, port: Number(url.port || 6379) }).catch(() => new Socket().destroy());
      socket.once('end', () => socket.destroy());
      const isSecure = url.protocol === 'rediss:' && !socket.destroyed;
      this.stream = isSecure ? secure({ socket, host, servername: isIP(host) ? undefined : host }) : socket;
      return this.stream;
    }
  }
  return new Redis({
    Connector,
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    db: Number(url.pathname.slice(1)),
    commandTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
    retryStrategy: () => RECONNECT_MS,
    // After a failover, the same name leads to the new primary.
    reconnectOnError: ({ message }) => message.includes('READONLY'),
    // A request cannot wait for the store to come back, and must not be charged twice.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    scripts: {
      allocate: { lua: ALLOCATE, numberOfKeys: 2 },
      release: { lua: `${DROP} drop(ARGV[1])`, numberOfKeys: 2 },
    },
  });
}

function causeOf({ message, code = '' }: NodeJS.ErrnoException): string {
  if (/NOAUTH|WRONGPASS|invalid password/.test(message)) return 'it refuses the password';
  return /CERT|TLS|SSL|SIGNATURE/.test(code) ? `TLS fails with ${code}` : 'it cannot be reached';
}

export async function openStore(address: string, context: Context): Promise<Store> {
  const client = clientFor(redisUrl(address) as URL, context) as Redis & Record<'allocate' | 'release', Script>;
  let failure = 'it cannot be reached';
  client.on('error', (error: Error) => {
    if (error.message.includes('DB index')) context.warn('its store has no such database, so it uses database 0');
    else failure = causeOf(error);
  });
  await once(client, 'ready', { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {});
  const keysOf = (counter: string): string[] =>
    ['ends', 'amounts'].map((part) => `glassmesh:1:${context.name}:${part}:${counter}`);
  return {
    async allocate({ counter, maxAmount, windowMs, stepMs = 0 }, amount) {
      if (client.status !== 'ready') throw new Error(failure);
      const [life, step, share] = windowMs ? [windowMs, stepMs, 'window'] : [MIXER_LIMITS.leaseMs, 0, randomUUID()];
      const granted = (await client.allocate(...keysOf(counter), amount, maxAmount, life, step, share)) === 1;
      return { granted, lease: granted && !windowMs ? leaseOf(share, counter) : undefined };
    },
    async release(lease) {
      const [id, counter] = splitLease(lease);
      if (id.includes('-')) await client.release(...keysOf(counter), id);
    },
    close: () => client.disconnect(),
  };
}
