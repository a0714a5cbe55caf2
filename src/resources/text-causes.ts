// What people's editors and habits do to a file, in the words that each reader of text uses for it.

export interface Cause {
  readonly code: string;
  readonly message: string;
  readonly help?: string;
}

export const TEMPLATE: Cause = {
  code: 'unrendered-template',
  message: 'this is a Helm template that has not been rendered',
  help: 'render it first: helm template CHART | glassmesh COMMAND -f -',
};
export const TAB: Cause = {
  code: 'yaml-tab',
  message: 'this line is indented with a tab, which YAML does not allow',
  help: 'indent with spaces',
};
export const CURLY_QUOTE: Cause = {
  code: 'typographic-quote',
  message: 'this typographic quote is read as text, not as a quote',
  help: `use a straight quote: " or '`,
};
export const ODD_SPACE: Cause = {
  code: 'non-breaking-space',
  message: 'this non-breaking or zero-width space is read as text, not as a space',
  help: 'replace it with an ordinary space',
};
export const FENCE: Cause = {
  code: 'markdown-fence',
  message: 'this line is a Markdown code fence',
  help: 'remove it',
};
export const DASH: Cause = {
  code: 'typographic-quote',
  message: 'YAML reads this typographic dash as text',
  help: 'use "- " before an item, and "---" between documents',
};
export const SEPARATOR: Cause = {
  code: 'yaml-syntax',
  message: 'this line does not separate two documents',
  help: 'write exactly "---", at the start of the line',
};
export const CONFLICT: Cause = {
  code: 'yaml-syntax',
  message: 'this file has an unresolved merge conflict',
  help: 'keep one side, and remove the lines that git added',
};
export const UTF_16: Cause = {
  code: 'file-encoding',
  message: 'this file has NUL bytes, so it is UTF-16 or no text at all',
  help: 'save it as UTF-8',
};
export const NOT_UTF_8: Cause = {
  code: 'file-encoding',
  message: 'this character is not valid UTF-8, and was replaced',
  help: 'save the file as UTF-8',
};
