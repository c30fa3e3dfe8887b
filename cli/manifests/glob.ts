// Go's path.Match, in which envsubst lets * match a slash. It is matched without backtracking, so
// the time is the text's length times the pattern's.

type Token = "*" | ((character: string) => boolean);

const TOKEN = /\[(\^?)((?:\\.|[^\\\]])+)\]|\\(.)|([^[\\])/suy;
const RANGE = /\\?(.)(?:-\\?(.))?/gsu;

/** Undefined if a bracket is not closed, or a backslash escapes nothing. */
export function parseGlob(pattern: string): Token[] | undefined {
  const tokens: Token[] = [];
  TOKEN.lastIndex = 0;
  while (TOKEN.lastIndex < pattern.length) {
    const [whole, negated, members, escaped, plain] = TOKEN.exec(pattern) ?? [];
    if (whole === undefined) return undefined;
    if (members) tokens.push(classOf(members, Boolean(negated)));
    else if (plain === "*") tokens.push("*");
    else tokens.push((character) => plain === "?" || character === (escaped ?? plain));
  }
  return tokens;
}

/** The length of each prefix that matches, shortest first, the empty one aside. */
export function* matchingPrefixes(tokens: Token[], characters: string[]): Generator<number> {
  // Entry n says whether the first n tokens can match all that has been read.
  let reached = [true];
  for (const [index, token] of tokens.entries()) reached.push(token === "*" && !!reached[index]);
  for (const [position, character] of characters.entries()) {
    const next = [false];
    for (const [index, token] of tokens.entries()) {
      next.push(
        token === "*"
          ? !!(next[index] || reached[index + 1])
          : !!reached[index] && token(character),
      );
    }
    reached = next;
    if (reached.at(-1)) yield position + 1;
  }
}

function classOf(members: string, negated: boolean): Token {
  const ranges = [...members.matchAll(RANGE)].map(([, low = "", high = low]) => ({ low, high }));
  return (character) =>
    ranges.some(({ low, high }) => low <= character && character <= high) !== negated;
}
