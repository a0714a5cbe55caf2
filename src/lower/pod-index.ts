import type { ResourceOf } from '../resources/kinds.ts';
import type { LabelSelector } from '../resources/kubernetes.ts';
import { matchesSelector } from '../resources/pod.ts';

type Pod = ResourceOf<'Pod'>;

export type SelectPods = (selector: LabelSelector) => readonly Pod[];

/** A selector then tries only the pods that have its rarest label. The pods keep their order. */
export function indexPods(pods: readonly Pod[]): SelectPods {
  const byLabel = new Map<string, Pod[]>();
  for (const pod of pods) {
    const { labels } = pod.metadata;
    for (const key in labels) {
      const label = `${key}=${labels[key]}`;
      const bucket = byLabel.get(label);
      if (bucket) bucket.push(pod);
      else byLabel.set(label, [pod]);
    }
  }
  return (selector) => {
    let candidates = pods;
    for (const key in selector.matchLabels) {
      const bucket = byLabel.get(`${key}=${selector.matchLabels[key]}`) ?? [];
      if (bucket.length < candidates.length) candidates = bucket;
    }
    return candidates.filter((pod) => matchesSelector(selector, pod.metadata.labels));
  };
}
