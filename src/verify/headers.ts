import type { Envoy, VirtualHost } from '../envoy/types.ts';
import { all, each, NONE, type Problems, problem, quoted, under } from './problem.ts';

/** Route configurations, virtual hosts, routes and weighted clusters all have these. */
type HeaderEdits = Pick<VirtualHost, `${'request' | 'response'}HeadersTo${'Add' | 'Remove'}`>;

export function checkHeaderEdits(edits: HeaderEdits): Problems {
  const { requestHeadersToAdd, responseHeadersToAdd, requestHeadersToRemove, responseHeadersToRemove } = edits;
  if (!(requestHeadersToAdd || responseHeadersToAdd || requestHeadersToRemove || responseHeadersToRemove)) return NONE;
  return all(
    under(each(requestHeadersToAdd, checkAddition), 'requestHeadersToAdd'),
    under(each(responseHeadersToAdd, checkAddition), 'responseHeadersToAdd'),
    under(each(requestHeadersToRemove, checkName), 'requestHeadersToRemove'),
    under(each(responseHeadersToRemove, checkName), 'responseHeadersToRemove'),
  );
}

function checkName(name: string): Problems {
  const isProtected = name.startsWith(':') || name.toLowerCase() === 'host';
  return isProtected ? problem('protected-header', `routes may not add or remove the header ${quoted(name)}`) : NONE;
}

function checkAddition({ header, append, appendAction }: Envoy<'envoy.config.core.v3.HeaderValueOption'>): Problems {
  return all(
    under(checkName(header?.key ?? ''), 'header', 'key'),
    under(checkFormat(header?.value), 'header', 'value'),
    append !== undefined && appendAction
      ? problem('conflicting-fields', 'a header takes append or append_action, not both', 'appendAction')
      : NONE,
  );
}

/** Only the syntax: which commands exist depends on the release and its formatters. The text may hold a credential. */
function checkFormat(format: string | undefined): Problems {
  if (!format) return NONE;
  const command = /%%|%[A-Z0-9_]+(?:\(.*?\))?(?::\d+)?%/sy;
  for (let at = format.indexOf('%'); at >= 0; at = format.indexOf('%', command.lastIndex)) {
    command.lastIndex = at;
    if (!command.test(format)) {
      return problem(
        'bad-format',
        `the % at position ${at + 1} of a header's value starts no command; write %% for a percent sign`,
      );
    }
  }
  return NONE;
}
