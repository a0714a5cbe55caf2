import { Check, Keyboard, Link, SunMoon } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

const KEYS = [
  ['1 to 7', 'Go to a view'],
  ['/', 'Search in this view'],
  ['Tab, arrows', 'Move among the links'],
  ['Enter', 'Open what has the focus'],
  ['Esc', 'Close the last panel'],
  ['c', 'Copy a link to what you see'],
  ['t', 'Switch between light and dark'],
  ['?', 'Show these keys'],
];
const COPIED_MS = 1500;

const { style } = document.documentElement;
style.colorScheme = localStorage.getItem('theme') ?? '';

/** Going back to the system's own follows the system again. */
function switchTheme(): void {
  const [own, other] = matchMedia('(prefers-color-scheme: dark)').matches ? ['dark', 'light'] : ['light', 'dark'];
  style.colorScheme = (style.colorScheme || own) === own ? other : '';
  localStorage.setItem('theme', style.colorScheme);
}

export function Tools(): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(location.href);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <div class="tools">
      <button type="button" class="icon" title={isCopied ? 'Copied' : 'Copy link'} aria-keyshortcuts="c" onClick={copy}>
        {isCopied ? <Check /> : <Link />}
      </button>
      <button type="button" class="icon" title="Light or dark" aria-keyshortcuts="t" onClick={switchTheme}>
        <SunMoon />
      </button>
      <button type="button" class="icon" title="Keys" aria-keyshortcuts="?" popovertarget="keys">
        <Keyboard />
      </button>
      <dl id="keys" class="card" popover="auto">
        {KEYS.map(([key, meaning]) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
