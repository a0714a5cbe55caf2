import type { Database } from '../base/database.ts';
import { condition, field, from } from '../base/origin.ts';
import type { Endpoint } from './endpoint.ts';
import type { EntryPort, ServiceEntry } from './entry-services.ts';
import { type Instance, instanceOf, selectedEntries, selectedPods } from './instances.ts';
import { isIp } from './ip.ts';
import { inlineWorkload, unknownWorkload } from './workload.ts';

const UNIX = 'unix://';

const usesDns = ({ spec }: ServiceEntry): boolean => spec.resolution === 'DNS' || spec.resolution === 'DNS_ROUND_ROBIN';

export function inlineInstances(db: Database, { metadata, spec }: ServiceEntry): Instance[] {
  return (spec.endpoints ?? []).map((each) => instanceOf(each, inlineWorkload(db, each, metadata.namespace)));
}

function instancesOf(db: Database, entry: ServiceEntry, host: string): Instance[] {
  const { metadata, spec } = entry;
  if (spec.workloadSelector) {
    const selector = spec.workloadSelector.labels;
    return [...selectedEntries(db, metadata.namespace, selector), ...selectedPods(db, metadata.namespace, selector)]
      .filter(({ address }) => usesDns(entry) || address === '' || isIp(address))
      .map((instance) => from(condition(field(spec, 'workloadSelector')), instance));
  }
  if (spec.endpoints || !usesDns(entry)) return inlineInstances(db, entry);
  return [{ ...from(field(spec, 'hosts'), { address: host }), workload: { ...unknownWorkload(''), labels: {} } }];
}

export function entryEndpoint(instance: Instance, servicePort: EntryPort): Endpoint {
  const { name = '', number = 0, targetPort } = servicePort;
  const { address, ports, health, workload } = instance;
  const isSocket = address.startsWith(UNIX);
  const own = ports && Object.hasOwn(ports, name) ? ports[name] : undefined;
  return {
    ...from(field(instance, 'address'), { address: isSocket ? address.slice(UNIX.length) : address }),
    ...from([field(ports, name), field(servicePort, 'targetPort', 'number')], {
      port: isSocket ? 0 : own || targetPort || number,
    }),
    portName: name,
    entryPort: number,
    health,
    workload,
  };
}

/** What one ServiceEntry puts behind one of its hosts. */
export function entryEndpoints(db: Database, entry: ServiceEntry, host: string): Endpoint[] {
  const instances = instancesOf(db, entry, host);
  return (entry.spec.ports ?? []).flatMap((port) => instances.map((instance) => entryEndpoint(instance, port)));
}
