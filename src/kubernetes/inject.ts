import type { Diagnostic } from '../base/diagnostic.ts';
import { deployedName } from '../mesh/workload.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { Report } from '../resources/report.ts';
import { type Injector, injected } from '../view/injection.ts';
import type { Admit } from './admission.ts';

const sentence = ({ message, note, help }: Diagnostic): string => [message, note, help].filter(Boolean).join('; ');

/** Which pods come here is up to the selectors in `chart/templates/injector.yaml`. */
export function injectionWebhook(injector: Injector): Admit {
  return ({ operation, object, namespace = 'default' }) => {
    if (operation !== 'CREATE' || !Array.isArray((object.spec as { containers?: unknown } | undefined)?.containers))
      return {};
    const metadata = object.metadata as ResourceOf<'Pod'>['metadata'];
    // A pod that a controller makes has no name yet.
    const name = deployedName({ ...metadata, name: metadata.name ?? metadata.generateName ?? '' });
    const report = new Report({});
    const pod = injected(injector, object, { namespace, name }, report);
    const found = (severity: Diagnostic['severity']): string[] =>
      report.diagnostics.filter((diagnostic) => diagnostic.severity === severity).map(sentence);
    if (report.failed) return { refusal: `cannot inject a proxy: ${found('error').join('. ')}` };
    if (!pod) return {};
    return {
      warnings: found('warning'),
      patch: [
        { op: 'add', path: '/metadata/labels', value: pod.metadata.labels },
        { op: 'add', path: '/metadata/annotations', value: pod.metadata.annotations },
        { op: 'replace', path: '/spec', value: pod.spec },
      ],
    };
  };
}
