import { pathOfPatch } from '../../../view/patch.ts';
import { valueAt } from '../effects.ts';
import { type Rule, under } from '../rule.ts';
import { atPatch } from '../survey.ts';
import { listOf, titleOf } from '../words.ts';

export const filterAfterRouter: Rule = {
  code: 'filter-after-router',
  severity: 'error',
  explanation: `A patch puts a filter after the one that ends the chain, and Envoy rejects the listener. ADD appends, so
    its filter lands after the router or the TCP proxy; istiod does not implement filterClass. A running proxy keeps its
    old listener, and a new one never becomes ready. Use INSERT_BEFORE on the last filter.`,
  *check({ runs }) {
    for (const { filter, patch, applied } of runs) {
      const { applyTo, operation, value, index } = patch;
      const isHttp = applyTo === 'HTTP_FILTER';
      if (!(isHttp || applyTo === 'NETWORK_FILTER') || !(operation === 'ADD' || operation === 'INSERT_AFTER')) continue;
      const broken = applied.flatMap((view) =>
        view.draft.faults.flatMap(({ code, name, path }) => {
          const listener =
            code === 'filter-order' && view.draft.config.listeners.flat().find((each) => each.name === name);
          const filters =
            listener && path.at(-2) === (isHttp ? 'httpFilters' : 'filters')
              ? (valueAt(listener, path.slice(0, -1)) as { name?: string }[])
              : [];
          const [terminal, ...after] = filters.slice(Number(path.at(-1)));
          return after.some((each) => each.name === value.name) ? [{ name, view, terminal: terminal?.name }] : [];
        }),
      );
      const [first] = broken;
      if (!first) continue;
      const filterClass = filter.spec.configPatches?.[index]?.patch?.filterClass;
      const ignored = filterClass ? `, and filterClass ${filterClass} is not implemented in istiod` : '';
      yield {
        ...atPatch(patch, 'patch', 'operation'),
        message: `${titleOf(patch)}: ${operation} puts "${value.name}" after the ${isHttp ? 'router' : 'terminal filter'} ${first.terminal}, which must be last${ignored}. Envoy rejects the listener ${listOf(
          broken.map(({ name }) => `"${name}"`),
          3,
        )} on ${first.view.proxy.id}`,
        help: `use operation INSERT_BEFORE, with match.listener.filterChain.filter${isHttp ? '.name: envoy.filters.network.http_connection_manager and its subFilter' : ''}.name: ${first.terminal}${filterClass ? ', and remove filterClass' : ''}`,
        replaces: (each) =>
          each.code === 'filter-order' || under(pathOfPatch(index, 'patch', 'filterClass'), 'not-in-istio')(each),
      };
    }
  },
};
