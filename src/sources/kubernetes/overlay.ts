// What applying some files to a cluster would do.
import { equal } from '../../base/equal.ts';
import { MANAGED_BY, MIRRORING, SELECTING, SERVICE_NAME } from '../../lower/endpoint-slices.ts';
import type { Change, Resource } from '../../resources/kinds.ts';
import type { FileContent } from '../file-version.ts';
import { type InputOptions, InputSet, type Inputs } from '../input-set.ts';
import type { ObjectChange, TwoVersions } from '../two-versions.ts';
import type { ClusterReading } from './read-cluster.ts';

/** The Service for which one of Kubernetes' controllers keeps this EndpointSlice. */
function controlledFor(resource: Resource | undefined): string | undefined {
  const { [MANAGED_BY]: manager, [SERVICE_NAME]: service } = resource?.metadata.labels ?? {};
  const isControlled = resource?.kind === 'EndpointSlice' && (manager === SELECTING || manager === MIRRORING);
  return isControlled ? `${resource.metadata.namespace}/${service}` : undefined;
}

const resourceOf = (change: Change): Resource | undefined => (change.type === 'put' ? change.resource : undefined);

/** A Service keeps the cluster's own slices, unless the files change its endpoints. It then has only implied ones. */
function withEndpoints(real: readonly Change[], implied: readonly Change[], edits: readonly Change[]): Change[] {
  const serviceOf = (change: Change): string | undefined => controlledFor(resourceOf(change));
  const before = new Map(implied.map((change) => [change.id, serviceOf(change)]));
  const changed = new Set(edits.flatMap((change) => serviceOf(change) ?? before.get(change.id) ?? []));
  const isChanged = (change: Change): boolean => changed.has(serviceOf(change) ?? '');
  return [...real.filter((change) => !isChanged(change)), ...implied.filter(isChanged), ...edits];
}

export function overlay(
  { objects, gaps }: ClusterReading,
  files: readonly FileContent[],
  options: InputOptions,
): TwoVersions {
  const real = objects.view(objects.asChanges());
  const before: Inputs = { ...real, diagnostics: () => [...gaps, ...real.diagnostics()] };
  if (!files.length) return { before, after: before, objects: [] };

  const set = new InputSet(options);
  const implied = set.startFrom(objects.resources());
  const notOfFiles = set.view([]).diagnostics();
  const versions = new Map(files.map((content) => [content.name, set.read(content)]));
  const { changes, edited } = set.apply(versions, [...versions.keys()]);
  const view = set.view(withEndpoints(real.changes, implied, changes));
  const written = new Map(
    [...set.files.values()].flatMap((file) => file.objects.map(({ object }) => [object.id, object])),
  );
  const diagnostics: Inputs['diagnostics'] = () => [
    ...before.diagnostics().filter(({ object }) => !object || !written.has(object)),
    ...view.diagnostics().filter((found) => !notOfFiles.some((other) => equal(other, found))),
  ];
  const changeOf = (object: string): ObjectChange => {
    const { file = '', line = 0, source } = view.place({ object, path: [] });
    const apiVersion = written.get(object)?.resource?.apiVersion ?? '';
    return { object, action: objects.get(object) ? 'changed' : 'added', apiVersion, file, line, source };
  };
  // An object of the cluster has no place in a file, but nobody implied it.
  const place: Inputs['place'] = (origin) =>
    objects.get(origin.object) && !written.has(origin.object) ? origin : view.place(origin);
  return { before, after: { ...view, diagnostics, place }, objects: edited.map(changeOf) };
}
