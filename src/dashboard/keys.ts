const ARROWS: Readonly<Record<string, readonly [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Straying from the arrow's line counts for this much more than going along it. */
const STRAY = 3;

/** Moves the focus to the nearest link that way, within the element that has `data-arrows`. */
function step(from: HTMLElement, [x, y]: readonly [number, number]): boolean {
  const own = from.getBoundingClientRect();
  const links = [...(from.closest('[data-arrows]')?.querySelectorAll<HTMLElement>('a[href]') ?? [])];
  const ahead = links.flatMap((link) => {
    const box = link.getBoundingClientRect();
    const gapX = Math.max(box.left - own.right, own.left - box.right);
    const gapY = Math.max(box.top - own.bottom, own.top - box.bottom);
    const [along, across] = x ? [gapX, gapY] : [gapY, gapX];
    const isAhead = along > -2 && x * (box.left - own.left) + y * (box.top - own.top) > 0;
    return isAhead ? [{ link, distance: along + STRAY * Math.max(0, across) }] : [];
  });
  const [nearest] = ahead.sort((a, b) => a.distance - b.distance);
  nearest?.link.focus();
  return nearest !== undefined;
}

/** A control names its own key in `aria-keyshortcuts`. Where several do, the last has it. */
export function onKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const target = event.target as HTMLElement;
  if (ctrlKey || metaKey || altKey) return;
  if (target.matches('input:not([type=checkbox]), textarea, select')) {
    if (key === 'Escape') target.blur();
    return;
  }
  const arrow = ARROWS[key];
  if (arrow && step(target, arrow)) event.preventDefault();
  const control = [...document.querySelectorAll<HTMLElement>('[aria-keyshortcuts]')].findLast(
    (each) => each.getAttribute('aria-keyshortcuts') === key,
  );
  if (!control || (key === 'Escape' && document.querySelector(':popover-open'))) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
}
