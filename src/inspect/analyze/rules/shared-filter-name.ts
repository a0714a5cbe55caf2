import { groupBy, present } from '../../../base/collections.ts';
import type { VirtualHost } from '../../../envoy/types.ts';
import { configTypeOf } from '../../../verify/catalog.ts';
import { makerOf, managersOf, overridesIn } from '../managers.ts';
import { messagesOf } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { listOf, titleOf } from '../words.ts';

export const sharedFilterName: Rule = {
  code: 'shared-filter-name',
  severity: 'warning',
  explanation: `Two HTTP filters of one chain have the same name, and a route or virtual host has an override for that name.
    Envoy gives the override to both, so a route that is meant to skip one check skips the other too. Name the filters
    apart, and key each override by the name of its own filter.`,
  *check({ views, runs }) {
    const overriders = runs.flatMap(({ patch, applied }) =>
      messagesOf(patch).flatMap(({ value, path }) =>
        Object.keys((value as VirtualHost).typedPerFilterConfig ?? {}).map((key) => ({
          patch,
          applied,
          key,
          path: [...path, 'typedPerFilterConfig', key],
        })),
      ),
    );
    for (const view of views.filter(({ draft }) => draft.selection.patches.length)) {
      for (const { config, routes, listener } of managersOf(view)) {
        for (const [name = '', twins] of groupBy(config.httpFilters ?? [], (filter) => filter.name)) {
          const overrides = twins.length > 1 && routes && overridesIn(routes).get(name);
          const makers = overrides ? present(twins.map((filter) => makerOf(view, filter))) : [];
          if (!overrides || !makers.length) continue;
          const source = overriders.find(({ key, applied }) => key === name && applied.includes(view));
          const disables = overrides.some(([, override]) => override.disabled);
          const guards = twins.some(({ typedConfig }) =>
            /ext_authz|rbac|jwt_authn|oauth2|_auth\./.test(configTypeOf(typedConfig)),
          );
          const others = makers.filter(({ object }) => object !== source?.patch.object);
          const victims = others.length ? others : makers.slice(-1);
          const sharers = [...makers.map(titleOf), ...(makers.length < twins.length ? ['Istio itself'] : [])];
          const override = `the per-route override for "${name}"${source ? ` in ${titleOf(source.patch)}` : ''}`;
          const effect = `${disables ? 'disables' : 'reconfigures'} the filter from ${listOf(victims.map(({ object }) => object))}`;
          const cause = `${twins.length} filters on "${listener}" of ${view.proxy.id} share that name (from ${listOf(sharers)})`;
          const danger = guards && disables ? '; on those routes, neither checks the request' : '';
          const finding = {
            message: `${guards ? 'security: ' : ''}${override} also ${effect}, because ${cause}${danger}`,
            help: `name the filters apart, such as "${name}.${victims[0]?.object.split('/').at(-1)}" in ${victims[0]?.object}, and key each typed_per_filter_config entry by the name of the filter that it is for`,
          };
          for (const victim of victims) yield { ...atValue(victim, ['name']), ...finding };
          if (source && others.length) yield { ...atValue(source.patch, source.path), ...finding };
        }
      }
    }
  },
};
