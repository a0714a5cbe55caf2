import { canonicalIp } from '../../base/address.ts';
import { isObject } from '../../envoy/json.ts';
import { isRange } from '../../resources/mixer/check-params.ts';
import { LIST_DEFAULTS, type ListParams, millisecondsOf } from '../../resources/mixer/params.ts';
import { readYaml } from '../../resources/yaml.ts';
import { type ListTest, listRefusal, listTest } from '../../view/mixer/verdicts.ts';
import type { Adapter, Verdict } from '../api.ts';
import { MIXER_LIMITS } from '../limits.ts';

/** A failed fetch is tried again this soon. */
const RETRY_MS = 5000;
/** The longest wait that a timer takes. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** No message quotes the list, which the handler's author may have no right to read. */
function testOf(text: string, { entryType, overrides = [] }: ListParams): ListTest {
  const yaml =
    entryType === 'IP_ADDRESSES' && /^\W{0,99}whitelist\W{0,99}:/m.test(text) ? readYaml(text).value : undefined;
  const written = isObject(yaml) ? [yaml.whitelist ?? []].flat().map(String) : text.split('\n');
  const entries = written.map((line) => line.trim()).filter(Boolean);
  const bad = entryType === 'IP_ADDRESSES' ? entries.findIndex((entry) => !isRange(entry)) : -1;
  if (bad >= 0) throw new Error(`entry ${bad + 1} is no address or CIDR range`);
  if (entryType === 'REGEX' && entries.length > MIXER_LIMITS.listPatterns)
    throw new Error(`it has more than ${MIXER_LIMITS.listPatterns} patterns`);
  try {
    return listTest(entryType, [...entries, ...overrides]);
  } catch {
    throw new Error('one of its patterns is not valid RE2');
  }
}

export const listchecker: Adapter<ListParams> = {
  name: 'listchecker',
  async create(params, { now, warn, download }) {
    const { providerUrl, entryType, overrides = [], blacklist = false } = params;
    const interval = Math.min(millisecondsOf(params.refreshInterval, LIST_DEFAULTS.refreshInterval), LONGEST_WAIT_MS);
    const ttl = millisecondsOf(params.ttl, LIST_DEFAULTS.ttl);
    const refusal: Verdict = { allow: false, ...listRefusal(params) };
    let copy = { text: '', isListed: listTest(entryType, overrides), expires: providerUrl ? 0 : Infinity };
    let timer: NodeJS.Timeout | undefined;
    let isClosed = false;

    async function refresh(url: string): Promise<void> {
      let wait = interval;
      try {
        const text = await download(url);
        copy = { text, isListed: text === copy.text ? copy.isListed : testOf(text, params), expires: now() + ttl };
      } catch (error) {
        const effect = now() < copy.expires ? 'its last copy holds until the ttl ends' : 'its checks refuse';
        warn(`its list cannot be fetched, so ${effect}: ${(error as Error).message}`);
        wait = Math.min(interval, RETRY_MS);
      }
      if (!isClosed) timer = setTimeout(refresh, wait, url).unref();
    }

    if (providerUrl) await refresh(providerUrl);
    return {
      check({ value = '' }) {
        if (now() >= copy.expires) throw new Error('it has no copy of its list that is within the ttl');
        // What is no address could be any, so a black list does not let it by either.
        if (entryType === 'IP_ADDRESSES' && !canonicalIp(String(value))) return refusal;
        return copy.isListed(String(value)) === blacklist ? refusal : { allow: true };
      },
      close() {
        isClosed = true;
        clearTimeout(timer);
      },
    };
  },
};
