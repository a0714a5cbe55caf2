import { dump } from 'js-yaml';

export function toYaml(value: unknown): string {
  return dump(value, { noRefs: true, skipInvalid: true, lineWidth: -1 });
}
