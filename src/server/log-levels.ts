import { GlassmeshError } from '../base/error.ts';
import { parseDuration } from '../envoy/duration.ts';
import { nearest } from '../resources/nearest.ts';

/** Calls one path of an Envoy's admin interface. */
export type EnvoyAdmin = (method: 'GET' | 'POST', path: string) => Promise<string>;

type Levels = Readonly<Record<string, string>>;

export interface LogRequest {
  /** `debug`, `http:debug,router:trace`, or both. */
  readonly level?: string;
  /** How long until the levels go back, such as `10m`. */
  readonly duration?: string;
  readonly reset?: boolean;
}

export interface LogState {
  readonly levels: Levels;
  /** In RFC 3339. */
  readonly revertsAt?: string;
}

interface Override {
  readonly usual: Levels;
  readonly timer: NodeJS.Timeout;
  readonly revertsAt: string;
}

const LEVELS = ['trace', 'debug', 'info', 'warning', 'warn', 'error', 'critical', 'off'];
const LONGEST_MS = 24 * 3600 * 1000;

function millisecondsOf(duration: string): number {
  const milliseconds = Number(parseDuration(duration) ?? 0) / 1e6;
  if (milliseconds > 0 && milliseconds <= LONGEST_MS) return milliseconds;
  throw new GlassmeshError('bad-duration', `"${duration}" is not a time up to 24h`, {
    help: 'write it as 30s, 10m or 1h',
  });
}

function parseLevels(text: string, loggers: readonly string[]): Levels {
  const pairs = text.split(',').map((item): [string | undefined, string] => {
    const [level = '', logger] = item.trim().split(/:(.*)/s, 2).reverse();
    if (!LEVELS.includes(level))
      throw new GlassmeshError('bad-level', `"${level}" is not a log level`, { help: `use ${LEVELS.join(', ')}` });
    if (logger === undefined || loggers.includes(logger)) return [logger, level];
    const meant = nearest(logger, loggers);
    throw new GlassmeshError('bad-level', `Envoy has no logger "${logger}"`, {
      help: meant ? `did you mean ${meant}?` : 'without --level, this command lists them',
    });
  });
  const all = pairs.flatMap(([logger, level]) => (logger ? [] : loggers.map((each) => [each, level])));
  return Object.fromEntries([...all, ...pairs.filter(([logger]) => logger)]);
}

async function exchange(admin: EnvoyAdmin, levels?: Levels): Promise<Levels> {
  const paths = Object.entries(levels ?? {}).map((pair) => pair.join(':'));
  const listing = await admin('POST', levels ? `/logging?paths=${paths.join(',')}` : '/logging');
  return Object.fromEntries([...listing.matchAll(/^ {2}(\w+): (\w+)$/gm)].map(([, logger, level]) => [logger, level]));
}

/** Proxies' log levels. The server holds the timers, so a level goes back whether or not its client is still there. */
export class LogLevels {
  readonly #overrides = new Map<string, Override>();
  #turn: Promise<unknown> = Promise.resolve();

  /** Requests take turns, or one could take another's levels for the usual ones. */
  change(proxy: string, admin: EnvoyAdmin, request: LogRequest): Promise<LogState> {
    const result = this.#turn.then(() => this.#change(proxy, admin, request));
    this.#turn = result.catch(() => {});
    return result;
  }

  async #change(proxy: string, admin: EnvoyAdmin, { level, duration = '10m', reset }: LogRequest): Promise<LogState> {
    const override = this.#overrides.get(proxy);
    if (reset) {
      clearTimeout(override?.timer);
      this.#overrides.delete(proxy);
      return { levels: await exchange(admin, override?.usual) };
    }
    const current = await exchange(admin);
    if (level === undefined) return { levels: current, revertsAt: override?.revertsAt };
    const wanted = parseLevels(level, Object.keys(current));
    const milliseconds = millisecondsOf(duration);
    clearTimeout(override?.timer);
    // An Envoy that does not answer then has stopped, and the next starts with the usual levels.
    const timer = setTimeout(() => this.change(proxy, admin, { reset: true }).catch(() => {}), milliseconds).unref();
    const revertsAt = new Date(Date.now() + milliseconds).toISOString();
    this.#overrides.set(proxy, { usual: override?.usual ?? current, timer, revertsAt });
    return { levels: await exchange(admin, wanted), revertsAt };
  }
}
