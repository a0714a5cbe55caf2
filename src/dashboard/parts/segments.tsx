import type { ComponentChildren, VNode } from 'preact';
import { linkWith, route } from '../route.ts';

interface SegmentsProps {
  readonly label: string;
  /** The address's parameter. */
  readonly name: string;
  readonly choices: readonly (readonly [value: string, text: ComponentChildren])[];
}

export function Segments({ label, name, choices }: SegmentsProps): VNode {
  const chosen = route().params[name] ?? '';
  return (
    <nav class="segments" aria-label={label}>
      {choices.map(([value, text]) => (
        <a key={value} href={linkWith({ [name]: value })} aria-current={value === chosen}>
          {text}
        </a>
      ))}
    </nav>
  );
}
