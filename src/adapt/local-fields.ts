import { any, typeUrl } from '../envoy/any.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { CLIENT_STATE } from '../view/mixer/facts.ts';
import { rewriter, withFields } from './rewrite.ts';

// `remote_ip` would not do for RBAC: it believes X-Forwarded-For.
const RESTORED_PEER_FIELDS = [
  ['directRemoteIp', 'sourceIp'],
  ['direct_remote_ip', 'source_ip'],
  ['directSourcePrefixRanges', 'sourcePrefixRanges'],
] as const;

const INPUTS = 'envoy.extensions.matching.common_inputs.network.v3';

/** The direct peer is always the switch, so what matches on it must read the address in the switch's header. */
function readRestoredPeer(fields: Fields): Fields {
  if (fields['@type'] === typeUrl(`${INPUTS}.DirectSourceIPInput`)) return any(`${INPUTS}.SourceIPInput`, {});
  if (fields.objectKey === CLIENT_STATE)
    return { ...fields, formatString: { textFormatSource: { inlineString: '%DOWNSTREAM_REMOTE_ADDRESS%' } } };
  const [direct, restored] = RESTORED_PEER_FIELDS.find(([name]) => fields[name] !== undefined) ?? [];
  if (!direct || !restored) return fields;
  const { [direct]: value, ...others } = fields;
  return { ...others, [restored]: value };
}

/** A dynamic forward proxy finds its own hosts, and only IPv4 can be confined to loopback. */
function resolveIpv4Only(fields: Fields): Fields {
  const { dnsCacheConfig: cache } = fields;
  return isObject(cache)
    ? withFields(fields, { dnsCacheConfig: withFields(cache, { dnsLookupFamily: 'V4_ONLY' }) })
    : fields;
}

/** The changes for one machine that apply to a field wherever it stands. */
export const localizeFields = rewriter((fields) => resolveIpv4Only(readRestoredPeer(fields)));
