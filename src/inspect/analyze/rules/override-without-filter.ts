import type { VirtualHost } from '../../../envoy/types.ts';
import { configTypeOf, folderOf } from '../../../verify/catalog.ts';
import { managersOf } from '../managers.ts';
import { messagesOf } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { didYouMean, listOf, proxiesOf, titleOf } from '../words.ts';

export const overrideWithoutFilter: Rule = {
  code: 'override-without-filter',
  severity: 'warning',
  explanation: `A typed_per_filter_config entry is keyed by a name that no HTTP filter of the proxy has, so Envoy never
    reads it. The key is the name that the filter was given, not its type or its usual name, and the entry does not add
    the filter.`,
  *check({ runs }) {
    for (const { patch, applied } of runs) {
      for (const { value, path } of applied.length ? messagesOf(patch) : []) {
        for (const [key, config] of Object.entries((value as VirtualHost).typedPerFilterConfig ?? {})) {
          const filters = applied.flatMap((view) =>
            managersOf(view).flatMap((manager) => manager.config.httpFilters ?? []),
          );
          if (!filters.length || filters.some(({ name }) => name === key)) continue;
          // Upstream filters, and those inside a composite filter, read such entries too.
          if (
            runs.some(
              (run) =>
                run.applied.length &&
                messagesOf(run.patch).some(
                  (each) => each.path.length && each.value.name === key && each.value.typedConfig,
                ),
            )
          )
            continue;
          const folder = folderOf(configTypeOf(config));
          const names = filters.map(({ name = '' }) => name);
          const sameKind = filters
            .filter(({ typedConfig }) => folder && folderOf(configTypeOf(typedConfig)) === folder)
            .map(({ name }) => `"${name}"`);
          yield {
            ...atValue(patch, [...path, 'typedPerFilterConfig', key]),
            message: `${titleOf(patch)} configures the filter "${key}" per route, but no HTTP filter on ${proxiesOf(applied)} has that name, so the entry is never read; the filters are ${listOf(names, 12)}`,
            help: sameKind.length
              ? `key the entry by ${listOf(sameKind)}, the name of the filter of that type`
              : `${didYouMean(key, names)}insert an HTTP_FILTER named "${key}" before the router`,
          };
        }
      }
    }
  },
};
