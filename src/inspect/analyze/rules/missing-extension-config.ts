import { typeNameOf } from '../../../envoy/any.ts';
import type { Any } from '../../../envoy/json.ts';
import type { HttpFilter } from '../../../envoy/types.ts';
import { nearest } from '../../../resources/nearest.ts';
import { configTypeOf } from '../../../verify/catalog.ts';
import { messagesOf } from '../messages.ts';
import type { Finding, Rule } from '../rule.ts';
import { atPatch, atValue, type PatchRun, type Survey } from '../survey.ts';
import { listOf, proxiesOf, titleOf } from '../words.ts';

const isDefinition = ({ patch }: PatchRun): boolean =>
  patch.applyTo === 'EXTENSION_CONFIG' && patch.operation === 'ADD';

function* missing(
  survey: Survey,
  run: PatchRun,
  path: Finding['path'],
  { name = '', configDiscovery }: HttpFilter,
): Iterable<Finding> {
  const lacking = run.applied.filter(
    ({ draft }) => !draft.config.extensionConfigs.flat().some((each) => each.name === name),
  );
  if (!lacking.length) return;
  const definitions = survey.runs.filter(isDefinition);
  const elsewhere = definitions.find(({ patch }) => patch.value.name === name);
  const unused = definitions.filter(
    ({ applied, results }) => !applied.length && results.some(({ view }) => lacking.includes(view)),
  );
  const names = unused.map(({ patch }) => String(patch.value.name));
  const meant = unused[Math.max(0, names.indexOf(nearest(name, names) ?? ''))];
  const hasDefault = configDiscovery?.defaultConfig !== undefined;
  const result = hasDefault
    ? 'so its default_config stays in force'
    : 'and no default_config, so its listener first waits, and then requests get 500 (flag NFCF)';
  const other = elsewhere
    ? `; ${titleOf(elsewhere.patch)} defines it, but not for these proxies`
    : meant
      ? `, while ${listOf(names.map((each) => `"${each}"`))} is defined (${titleOf(meant.patch)}) and unused`
      : '';
  const finding: Finding = {
    ...atValue(run.patch, [...path, 'name']),
    severity: hasDefault ? 'warning' : 'error',
    message: `${titleOf(run.patch)}: on ${proxiesOf(lacking)}, the filter "${name}" has no extension config ${result}${other}`,
    help: elsewhere
      ? `give ${elsewhere.patch.object} the namespace, selector and match.proxy of this patch`
      : meant
        ? `make the names equal: name this filter "${meant.patch.value.name}", or that extension config "${name}"`
        : `ADD an EXTENSION_CONFIG named "${name}"`,
  };
  yield finding;
  // One finding for one cause: the unused definition needs none of its own.
  if (meant && !elsewhere)
    yield {
      ...finding,
      ...atPatch(meant.patch, 'patch'),
      cause: `effect ${meant.patch.index}`,
      severity: 'info',
      message: `${titleOf(meant.patch)} defines "${meant.patch.value.name}", which is unused, because ${titleOf(run.patch)} asks for "${name}"`,
    };
}

function* mistyped(run: PatchRun, path: Finding['path'], { name, configDiscovery }: HttpFilter): Iterable<Finding> {
  const served = run.applied
    .flatMap(({ draft }) => draft.config.extensionConfigs.flat())
    .find((each) => each.name === name);
  const type = configTypeOf(served?.typedConfig as Any | undefined);
  const allowed = (configDiscovery?.typeUrls ?? []).map(typeNameOf);
  if (!type || !allowed.length || allowed.includes(type)) return;
  yield {
    ...atValue(run.patch, [...path, 'configDiscovery', 'typeUrls']),
    message: `${titleOf(run.patch)}: the extension config "${name}" is a ${type}, but the filter takes only ${listOf(allowed)}, so Envoy rejects the config and the filter has none`,
    help: `add type.googleapis.com/${type} to type_urls`,
  };
}

export const missingExtensionConfig: Rule = {
  code: 'missing-extension-config',
  severity: 'error',
  explanation: `A filter asks the control plane for its config through config_discovery, and no EXTENSION_CONFIG of the
    filter's name and type reaches that proxy. The listener waits for it, and then answers 500. Make the two names equal,
    and let both patches select the same proxies.`,
  *check(survey) {
    // A MERGE into a filter drops config_discovery.
    for (const run of survey.runs.filter(({ patch }) => patch.operation !== 'MERGE' || !patch.value.configDiscovery)) {
      for (const { value, path } of messagesOf(run.patch)) {
        const filter = value as HttpFilter;
        const source = filter.configDiscovery?.configSource;
        if (!source?.ads && !source?.self) continue;
        yield* missing(survey, run, path, filter);
        yield* mistyped(run, path, filter);
      }
    }
  },
};
