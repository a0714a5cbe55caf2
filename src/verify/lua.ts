import luaparse, { type Node } from 'luaparse';
import { byText } from '../base/cached.ts';
import type { Envoy } from '../envoy/types.ts';
import { atMostOne } from './choices.ts';
import { all, NONE, type Problems, problem, under } from './problem.ts';

type DataSource = Envoy<'envoy.config.core.v3.DataSource'>;

export function checkLua(lua: Envoy<'envoy.extensions.filters.http.lua.v3.Lua'>): Problems {
  const { inlineCode, defaultSourceCode, sourceCodes = {} } = lua;
  return all(
    atMostOne(lua, 'a Lua filter', 'inlineCode', 'defaultSourceCode'),
    under(checkScript(inlineCode ?? ''), 'inlineCode'),
    under(checkSource(defaultSourceCode), 'defaultSourceCode'),
    ...Object.entries(sourceCodes).map(([name, source]) => under(checkSource(source), 'sourceCodes', name)),
  );
}

export function checkLuaPerRoute({ sourceCode }: Envoy<'envoy.extensions.filters.http.lua.v3.LuaPerRoute'>): Problems {
  return under(checkSource(sourceCode), 'sourceCode');
}

function checkSource(source: DataSource | undefined): Problems {
  if (source?.inlineString) return under(checkScript(source.inlineString), 'inlineString');
  return source?.inlineBytes ? under(checkScript(atob(source.inlineBytes)), 'inlineBytes') : NONE;
}

// Two of the parser's types of token.
const END_OF_FILE = 1;
const KEYWORD = 4;

const NEWER_OPERATORS = new Set(['&', '|', '~', '<<', '>>', '//']);

/** LuaJIT's own forms of numbers, as plain ones. Inside a string this changes the text and not the syntax. */
const withPlainNumbers = (script: string): string =>
  script
    .replace(/\b0b(?=[01])/gi, '0x')
    .replace(/\b0x\./gi, '0x0.')
    .replace(/\b(\d[\w.]{0,64}?)(?:u?ll|llu|i)\b/gi, '$1 ');

const plainSource = (script: string): string => withPlainNumbers(script.replace(/^(\ufeff|\xef\xbb\xbf)?(#.*)?/, ''));

/**
 * Parses, and never runs. Envoy's LuaJIT has the statements and escapes of Lua 5.3 without its operators, which the
 * parser's LuaJIT mode does not quite describe.
 */
export function parseLua(script: string, onCreateNode: (node: Node) => void): SyntaxError | undefined {
  try {
    luaparse.parse(plainSource(script), {
      luaVersion: '5.3',
      // The declarations allow only false here, though the parser has the option.
      extendedIdentifiers: true as never,
      comments: false,
      locations: true,
      onCreateNode,
    });
  } catch (error) {
    // Anything else is the parser's own limit, such as the depth of its stack.
    if (error instanceof SyntaxError) return error;
  }
  return undefined;
}

/** The innermost block that is still open at the end, which the parser's message leaves out. */
function openBlock(script: string): string {
  const lexer = luaparse.parse(plainSource(script), {
    wait: true,
    luaVersion: '5.3',
    extendedIdentifiers: true as never,
  });
  const open: string[] = [];
  for (let token = lexer.lex(); token.type !== END_OF_FILE; token = lexer.lex()) {
    if (token.type !== KEYWORD) continue;
    if (token.value === 'end') open.pop();
    else if (/^(function|if|do)$/.test(token.value))
      open.push(`the ${token.value} opened on line ${token.line} lacks an end`);
  }
  return open.length ? ` (${open.at(-1)})` : '';
}

const checkScript = byText((script) => {
  // Compiled code starts with an escape character.
  if (script === '' || script.startsWith('\x1b')) return NONE;
  const refuse = (line: number | undefined, reason: string): Problems =>
    problem('bad-lua', `the Lua script has a syntax error on its line ${line}: ${reason}`);
  let problems = NONE;
  const error = parseLua(script, (node) => {
    if (problems.length === 0 && 'operator' in node && NEWER_OPERATORS.has(node.operator)) {
      problems = refuse(node.loc?.start.line, `LuaJIT has no operator ${node.operator}`);
    }
  });
  if (!error) return problems;
  const reason = error.message.replace(/^\[\d+:\d+\] /, '').slice(0, 200);
  const isCutShort = reason === "'end' expected near '<eof>'";
  return refuse((error as { line?: number }).line, isCutShort ? reason + openBlock(script) : reason);
});
