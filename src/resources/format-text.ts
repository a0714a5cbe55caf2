/** Envoy reads `%` in a header's value, or in a log's format, as the start of a command. */
export const asFormatText = (text: string): string => text.replaceAll('%', '%%');
