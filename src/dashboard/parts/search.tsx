import { Search as Glass } from 'lucide-preact';
import type { VNode } from 'preact';
import { amend, route } from '../route.ts';

/** Its text is the address's parameter `name`. */
export function Search({ label, name = 'q' }: { readonly label: string; readonly name?: string }): VNode {
  return (
    <label class="search">
      <Glass />
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts={name === 'q' ? '/' : undefined}
        placeholder={label}
        spellcheck={false}
        value={route().params[name] ?? ''}
        onInput={({ currentTarget }) => amend({ [name]: currentTarget.value })}
      />
      {name === 'q' && <kbd>/</kbd>}
    </label>
  );
}
