import { BootFailure } from "./boot-failure.ts";

const HEADER = /^## *template: *jinja *\n/i;
const TAG =
  /{%-?\s*raw\s*-?%}(?<raw>.*?){%-?\s*endraw\s*-?%}|{{-?\s*(?<expression>"[^"]*"|'[^']*'|.*?)\s*-?}}|{#.*?#}|{%.*?%}|(?<unclosed>{[{%#])/gs;
const HOSTNAME = /^((ds\.meta_data|v1)\.)?(local[_-])?hostname$/;

/**
 * As much of cloud-init's Jinja as bootstrap data needs: the hostname, literals, comments and raw
 * blocks. Statements are dropped, and other variables are undefined.
 */
export function expandTemplate(data: string, hostname: string): string {
  if (!HEADER.test(data)) return data;
  return data.replace(HEADER, "").replace(TAG, (...match: unknown[]) => {
    const { raw, expression, unclosed } = match.at(-1) as Record<string, string | undefined>;
    if (unclosed) throw syntaxError(`a ${unclosed} is never closed`);
    return expression === undefined ? (raw ?? "") : evaluate(expression, hostname);
  });
}

function evaluate(expression: string, hostname: string): string {
  if (/^("[^"]*"|'[^']*')$/.test(expression)) return expression.slice(1, -1);
  const variable = expression.replace(/\[(["'])([\w-]+)\1]/g, ".$2");
  if (HOSTNAME.test(variable)) return hostname;
  // A Go template's `.Field`, or quotes that YAML has escaped.
  if (/^(\W|$)|\[(\\"|'')/.test(variable)) throw syntaxError("a {{ }} holds no valid expression");
  return `CI_MISSING_JINJA_VAR/${variable.split(".").at(-1)}`;
}

function syntaxError(cause: string): BootFailure {
  return new BootFailure("InvalidCloudConfig", `customData is not a Jinja template: ${cause}`);
}
