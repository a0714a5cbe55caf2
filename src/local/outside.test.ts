import { isIPv6 } from 'node:net';
import { expect, test } from 'vitest';
import { ForbiddenAddress } from '../server/dial.ts';
import { Outside } from './outside.ts';

// Nothing here dials: `permitted` only judges, and its resolver is this table.
const NAMES: Record<string, string[]> = {
  'good.test': ['192.0.2.1', '2001:db8::1'],
  'pod.test': ['10.244.1.2'],
  'mixed.test': ['192.0.2.1', '169.254.1.1'],
  'mapped.test': ['::ffff:10.244.1.2'],
};

const asked: string[] = [];
const outside = new Outside(async (host) => {
  asked.push(host);
  return (NAMES[host] ?? [host]).map((address) => ({ address, family: isIPv6(address) ? 6 : 4 }));
});
outside.reserve('10.244.1.2');
outside.reserve('fd00:0:0::A');

test.each([
  '10.244.1.2',
  '::ffff:10.244.1.2',
  '::ffff:af4:102',
  '0:0:0:0:0:FFFF:0af4:0102',
  'fd00::a',
  'fd00:0::000a',
  '169.254.1.1',
  '::ffff:169.254.1.1',
  '::ffff:a9fe:101',
  'fe80::1',
  'FEBF::1%eth0',
  'pod.test',
  'mixed.test',
  'mapped.test',
])('%s is forbidden', async (host) => {
  await expect(outside.permitted(host)).rejects.toBeInstanceOf(ForbiddenAddress);
});

test.each(['127.0.0.1', '::1', '10.244.1.3', '169.255.0.1', 'good.test'])('%s is permitted', async (host) => {
  expect((await outside.permitted(host)).map(({ address }) => address)).toEqual(NAMES[host] ?? [host]);
});

test("a name of the cluster's domain is never asked of real DNS", async () => {
  await expect(outside.permitted('gone.default.svc.cluster.local')).rejects.toThrow('no Service has the name');
  expect(asked).not.toContain('gone.default.svc.cluster.local');
});
