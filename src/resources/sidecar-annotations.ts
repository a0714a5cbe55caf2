// The annotations with which a pod shapes its proxy.
import { isObject } from '../envoy/json.ts';
import { CAPTURE_SETTINGS, CAPTURE_SYNTAX, captureAnnotation, isPort, REROUTE_ANNOTATION } from './capture-settings.ts';
import type { StringMap } from './kubernetes.ts';
import { nearest } from './nearest.ts';
import { remoteAddress } from './proxy-telemetry.ts';
import type { Report } from './report.ts';
import { dnsSubdomain, imageName, mustBe, type Syntax } from './syntax.ts';

const matching =
  (pattern: RegExp, what: string): Syntax =>
  (text) =>
    pattern.test(text) ? undefined : mustBe(text, what);

const LEVEL = '(trace|debug|info|warning|warn|error|critical|off)';

export const hostAndPort: Syntax = (text) => (remoteAddress(text) ? undefined : mustBe(text, 'HOST:PORT'));
const logLevel = matching(new RegExp(`^${LEVEL}$`), 'trace, debug, info, warning, error, critical or off');

const flag = matching(/^(true|false)$/, 'true or false');
const count = matching(/^\d{1,9}$/, 'a whole number');
const quantity = matching(
  /^(\d{1,20}(\.\d{0,20})?|\.\d{1,20})([KMGTPE]i|[numkMGTPE]|[eE]\d\d?)?$/,
  'a quantity, such as 500m or 1Gi',
);
const readElsewhere: Syntax = () => undefined;

/** The volumes or mounts of an annotation. Istio takes a list as well as a mapping by name. */
export function namedObjects(text = '{}'): ({ name: string } & Record<string, unknown>)[] | undefined {
  try {
    const written: unknown = JSON.parse(text);
    const items = Array.isArray(written) || isObject(written) ? Object.entries(written) : undefined;
    return items?.every(([, item]) => isObject(item))
      ? items.map(([name, item]) => ({ name, ...(item as object) }))
      : undefined;
  } catch {
    return undefined;
  }
}

const jsonByName: Syntax = (text) =>
  namedObjects(text) ? undefined : mustBe(text, 'JSON that gives each name its fields, such as {"certs":{...}}');

const SYNTAX: Readonly<Record<string, Syntax>> = {
  ...Object.fromEntries(CAPTURE_SETTINGS.map((name) => [captureAnnotation(name), CAPTURE_SYNTAX[name]])),
  [REROUTE_ANNOTATION]: CAPTURE_SYNTAX.kubevirtInterfaces,
  'inject.istio.io/templates': matching(/^ *(sidecar|gateway) *$/, 'sidecar or gateway: there are no other templates'),
  'prometheus.istio.io/merge-metrics': flag,
  'readiness.status.sidecar.istio.io/failureThreshold': count,
  'readiness.status.sidecar.istio.io/initialDelaySeconds': count,
  'readiness.status.sidecar.istio.io/periodSeconds': count,
  'sidecar.istio.io/bootstrapOverride': dnsSubdomain,
  'sidecar.istio.io/componentLogLevel': matching(
    new RegExp(`^(\\w{1,64}:${LEVEL}(,|$))*$`),
    'COMPONENT:LEVEL pairs with commas between them, such as http:debug,lua:info',
  ),
  'sidecar.istio.io/discoveryAddress': hostAndPort,
  'sidecar.istio.io/inject': readElsewhere,
  'sidecar.istio.io/interceptionMode': matching(/^(REDIRECT|TPROXY|NONE)$/, 'REDIRECT or NONE'),
  'sidecar.istio.io/logLevel': logLevel,
  'sidecar.istio.io/nativeSidecar': flag,
  'sidecar.istio.io/proxyCPU': quantity,
  'sidecar.istio.io/proxyCPULimit': quantity,
  'sidecar.istio.io/proxyImage': imageName,
  'sidecar.istio.io/proxyMemory': quantity,
  'sidecar.istio.io/proxyMemoryLimit': quantity,
  'sidecar.istio.io/rewriteAppHTTPProbers': flag,
  'sidecar.istio.io/statsHistogramBuckets': readElsewhere,
  // Envoy keeps all its statistics, so what these ask for is there.
  'sidecar.istio.io/statsInclusionPrefixes': readElsewhere,
  'sidecar.istio.io/statsInclusionRegexps': readElsewhere,
  'sidecar.istio.io/statsInclusionSuffixes': readElsewhere,
  'sidecar.istio.io/status': readElsewhere,
  'sidecar.istio.io/userVolume': jsonByName,
  'sidecar.istio.io/userVolumeMount': jsonByName,
  'status.sidecar.istio.io/port': (text) => (text === '0' || isPort(text) ? undefined : mustBe(text, 'a port, or 0')),
};

const ENVOY_DEFAULTS = "statistics keep Envoy's defaults; a BOOTSTRAP patch can change them";

/** Each with the consequence. */
const NOT_IMPLEMENTED: Readonly<Record<string, string>> = {
  'readiness.status.sidecar.istio.io/applicationPorts': 'Istio no longer reads it either',
  'sidecar.istio.io/agentLogLevel': 'the agent has one level of logging',
  'sidecar.istio.io/capNetBindService': 'set the sysctl net.ipv4.ip_unprivileged_port_start on the pod',
  'sidecar.istio.io/extraStatTags': 'the labels that a Telemetry adds need no declaring',
  'sidecar.istio.io/proxyImageType': 'there is one image; name another in sidecar.istio.io/proxyImage',
  'sidecar.istio.io/statsCompression': 'metrics are sent uncompressed',
  'sidecar.istio.io/statsEvictionInterval': ENVOY_DEFAULTS,
  'sidecar.istio.io/statsFlushInterval': ENVOY_DEFAULTS,
  'sidecar.istio.io/statsHistogramBins': ENVOY_DEFAULTS,
};

/** To the injector a bad value is an error. Elsewhere it is a warning, since the pod may never be injected. */
export function checkSidecarAnnotations(
  annotations: StringMap | undefined,
  report: Report,
  as: 'error' | 'warn',
): void {
  for (const [key, text] of Object.entries(annotations ?? {})) {
    if (!key.includes('istio.io/')) continue;
    const [syntax, note] = [SYNTAX[key], NOT_IMPLEMENTED[key]];
    const problem = syntax?.(text);
    if (problem) report.at(key)[as](problem, as === 'warn' ? { note: 'injection refuses such a pod' } : {});
    else if (note) report.at(key).warn('is not implemented', { code: 'not-implemented', note });
    else if (!syntax && key.includes('sidecar.istio.io/')) {
      const meant = nearest(key, Object.keys(SYNTAX));
      const help = meant && `did you mean "${meant}"?`;
      report.at(key).warn('is not a known annotation, and is ignored', { code: 'unknown-field', help });
    }
  }
}
