// A review comment. Users' text stands only in code spans and code blocks that it cannot close.
import { type Diagnostic, formatPlace } from '../../base/diagnostic.ts';
import { counted, someOf } from '../../base/words.ts';
import type { Group } from '../../inspect/diff/groups.ts';
import type { ObjectChange } from '../../sources/two-versions.ts';
import { printable } from '../output/printable.ts';
import { accessLine } from './diff-access.ts';
import { changeLines, describeDrain } from './diff-lines.ts';
import type { Difference, DiffOptions } from './diff-sides.ts';
import { reachOf, summaryOf } from './diff-text.ts';

/** With the other limits, this keeps a comment within GitHub's 65,536 characters. */
const CHANGES_LENGTH = 24_000;
const LIST_LENGTH = 8000;
const LONGEST_SPAN = 500;
const NAMES_SHOWN = 5;

function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

function code(text: string): string {
  const shown = printable(text.length > LONGEST_SPAN ? `${text.slice(0, LONGEST_SPAN)}...` : text);
  const [fence, pad] = [fenceFor(shown, 1), shown.includes('`') || !shown ? ' ' : ''];
  return `${fence}${pad}${shown}${pad}${fence}`;
}

function block(language: string, lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  return `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;
}

/** As many of the first texts as fit. */
function fitting(texts: readonly string[], room: number): string[] {
  let left = room;
  const over = texts.findIndex((text) => {
    left -= text.length + 1;
    return left < 0;
  });
  return texts.slice(0, over < 0 ? undefined : over);
}

function list(items: readonly string[]): string {
  const shown = fitting(items, LIST_LENGTH);
  return [...shown, ...(shown.length < items.length ? [`and ${items.length - shown.length} more`] : [])]
    .map((item) => `- ${item}`)
    .join('\n');
}

const namesOf = ({ proxies }: Group): string =>
  someOf(proxies.slice(0, NAMES_SHOWN).map(code).concat(proxies.slice(NAMES_SHOWN)), NAMES_SHOWN);

function describeGroup(group: Group): string {
  const lines = changeLines(group.changes);
  const shown = fitting(lines, CHANGES_LENGTH / 3);
  const rest = shown.length < lines.length ? [`  ... ${lines.length - shown.length} more lines`] : [];
  return `**${counted(group.proxies.length, 'proxy', 'proxies')}**: ${namesOf(group)}\n\n${block('diff', [...shown, ...rest])}`;
}

function changesSection(groups: readonly Group[]): string[] {
  const shown = fitting(groups.slice(0, 20).map(describeGroup), CHANGES_LENGTH);
  const rest = groups.slice(shown.length);
  const more = rest.length
    ? [
        `${counted(reachOf(rest), 'more proxy', 'more proxies')} in ${counted(rest.length, 'group')}: \`-o json\` lists all.`,
      ]
    : [];
  const drains = groups.flatMap((group) =>
    group.changes.flatMap((change) =>
      change.drains ? [`${code(change.name)} ${describeDrain(change)} on ${namesOf(group)}`] : [],
    ),
  );
  return [...(drains.length ? ['### Connections that drain', list(drains)] : []), '### Changes', ...shown, ...more];
}

function describeFinding({ severity, code: name, message, help, ...location }: Diagnostic): string {
  const place = location.file ? ` at ${code(formatPlace(location))}` : '';
  return `**${severity}** ${code(name)}${place}: ${code(message)}${help ? `\n  - help: ${code(help)}` : ''}`;
}

const shellWord = (text: string): string =>
  /^[\w./:=@+][\w./:=@+-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function deleteCommand({ object, apiVersion }: ObjectChange): string {
  const [kind = '', ...place] = object.split('/');
  const group = apiVersion.includes('/') ? `.${apiVersion.split('/')[0]}` : '';
  const namespace = place.length > 1 ? ` -n ${shellWord(place[0] ?? '')}` : '';
  return `kubectl delete ${shellWord(`${kind.toLowerCase()}${group}/${place.at(-1)}`)}${namespace}`;
}

function rollback(
  { groups, objects, baseCommit }: Difference,
  { base = [], filename = [], namespace }: DiffOptions,
): string[] {
  const again = groups.some(({ changes }) => changes.some(({ drains }) => drains))
    ? ' Connections drain again on the way back.'
    : '';
  if (!objects)
    return [
      `Put the objects back as they were, and delete those that the change adds. Keep a copy of them before you apply it.${again}`,
    ];
  const apply = (paths: readonly string[]): string =>
    `kubectl apply -R${namespace ? ` -n ${shellWord(namespace)}` : ''}${paths.map((path) => ` -f ${path === '-' ? path : shellWord(path)}`).join('')}`;
  const restore =
    baseCommit === undefined
      ? []
      : [`git restore --source=${baseCommit} --staged --worktree -- ${filename.map(shellWord).join(' ')}`];
  const added = objects.filter(({ action }) => action === 'added').map(deleteCommand);
  const deletions = fitting(added, LIST_LENGTH / 2);
  return [
    `A glassmesh that follows files needs only the old files back. In a cluster, apply them, and delete what the change adds, which applying leaves in place.${again}`,
    block('sh', [
      ...restore,
      ...(added.length < objects.length ? [apply(baseCommit === undefined ? base : filename)] : []),
      ...deletions,
      ...(deletions.length < added.length
        ? [`# and ${added.length - deletions.length} more; -o json lists the objects`]
        : []),
    ]),
  ];
}

export function formatReview(difference: Difference, options: DiffOptions): string {
  const { groups, access = [], objects = [], findings } = difference;
  const gravity = ({ severity }: Diagnostic): number => ['error', 'warning', 'info'].indexOf(severity);
  const paragraphs = [
    '## Effect on the mesh',
    summaryOf(difference),
    ...(objects.length
      ? [
          list(
            objects.map(({ object, action, ...place }) => `${code(object)} is ${action} (${code(formatPlace(place))})`),
          ),
        ]
      : []),
    ...(access.length ? ['### Who gains or loses access', list(access.map((each) => code(accessLine(each))))] : []),
    ...(findings
      ? [
          '### New findings',
          findings.length ? list(findings.toSorted((a, b) => gravity(a) - gravity(b)).map(describeFinding)) : 'None.',
        ]
      : []),
    ...(groups.length ? [...changesSection(groups), '### To roll back', ...rollback(difference, options)] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
