import { snakeCase } from '../../../base/words.ts';
import { effectsOf, valueAt } from '../effects.ts';
import { mergesOf } from '../merges.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { listOf, titleOf } from '../words.ts';

export const mergeDropsFields: Rule = {
  code: 'merge-drops-fields',
  severity: 'warning',
  explanation: `A MERGE uses only a part of its value. Into a filter it takes name and typed_config, so disabled,
    is_optional and config_discovery are dropped. A value with a transport_socket loses all its other fields, on a
    cluster and on a chain that has such a socket. Use REPLACE for the first, and two patches for the second.`,
  *check(survey) {
    for (const { run } of mergesOf(survey)) {
      const { patch } = run;
      const { applyTo, value } = patch;
      const isFilter = applyTo.endsWith('_FILTER');
      if (!isFilter && !value.transportSocket) continue;
      const used = isFilter ? ['name', 'typedConfig'] : ['name', 'transportSocket'];
      const others = Object.keys(value).filter((name) => !used.includes(name));
      const isDropped = (name: string): boolean =>
        isFilter ||
        effectsOf(survey, run).some(
          ({ before, after }) =>
            valueAt(before, [name]) === valueAt(after, [name]) && valueAt(after, [name]) !== value[name],
        );
      const dropped = others.filter(isDropped);
      if (!dropped.length) continue;
      const names = listOf(dropped.map(snakeCase));
      yield {
        ...atValue(patch, dropped.slice(0, 1)),
        cause: `effect ${patch.index}`,
        message: `${titleOf(patch)} drops ${names}: ${isFilter ? 'a MERGE into a filter uses only name and typed_config' : 'a MERGE whose value has a transport_socket uses nothing else of it'}`,
        help: isFilter
          ? 'REPLACE the whole filter, with its full config'
          : `move ${names} to a patch of their own, without transport_socket`,
      };
    }
  },
};
