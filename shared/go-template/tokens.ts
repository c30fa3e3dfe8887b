import { excerpt, Fault } from "./fault.ts";

const PATTERNS = [
  ["string", /"(?:[^"\\\n]|\\.)*"|`[^`]*`/y],
  ["character", /'(?:[^'\\\n]|\\.)*'/y],
  ["number", /[+-]?\.?\d(?:[eE][+-]|[\w.])*/y],
  ["field", /\.[\p{L}\p{Nd}_]+/uy],
  ["variable", /\$[\p{L}\p{Nd}_]*/uy],
  ["word", /[\p{L}_][\p{L}\p{Nd}_]*/uy],
  ["symbol", /:=|[=|(),.]/y],
] as const;

const SPACE = /[ \t\r\n]*/y;
const OPEN = /\{\{(?:-[ \t\r\n])?/y;
const CLOSE = /[ \t\r\n]-\}\}|\}\}/y;

export interface Token {
  kind: (typeof PATTERNS)[number][0] | "text" | "open" | "close" | "end";
  text: string;
  at: number;
  /** Whether space comes before it, which tells `$a .b` from `$a.b`. */
  spaced: boolean;
}

/** A template's tokens, with comments dropped and trim markers applied. */
export class Tokens {
  readonly #source: string;
  readonly #tokens: Token[] = [];
  #offset = 0;
  #read = 0;

  constructor(source: string) {
    this.#source = source;
    while (this.#offset < source.length) {
      this.#scanText();
      if (this.#offset < source.length) this.#scanAction();
    }
  }

  peek(ahead = 0): Token {
    const token = this.#tokens[this.#read + ahead];
    return token ?? { kind: "end", text: "", at: this.#source.length, spaced: false };
  }

  next(): Token {
    const token = this.peek();
    this.#read += 1;
    return token;
  }

  /** Takes the next token of an action if it is this word or symbol. */
  take(text: string): boolean {
    const found = this.peek().text === text;
    if (found) this.next();
    return found;
  }

  expect(kind: Token["kind"], wanted: string): Token {
    if (this.peek().kind !== kind) throw unexpected(this.peek(), wanted);
    return this.next();
  }

  #scanText(): void {
    const at = this.#offset;
    const open = this.#source.indexOf("{{", at);
    this.#offset = open < 0 ? this.#source.length : open;
    let end = this.#offset;
    if (this.#match(OPEN).length > 2) {
      while (end > at && " \t\r\n".includes(this.#source.charAt(end - 1))) end -= 1;
    }
    if (end > at) {
      this.#tokens.push({ kind: "text", text: this.#source.slice(at, end), at, spaced: false });
    }
  }

  #scanAction(): void {
    const start = this.#offset;
    this.#offset += this.#match(OPEN).length;
    if (this.#source.startsWith("/*", this.#offset)) return this.#skipComment(start);
    this.#push("open", "{{", start);
    for (;;) {
      const space = this.#match(SPACE).length;
      // The last space may belong to a trim marker.
      const trims = space > 0 && this.#source.startsWith("-}}", this.#offset + space);
      this.#offset += trims ? space - 1 : space;
      const at = this.#offset;
      if (this.#skipClose()) return this.#push("close", "}}", at);
      if (at >= this.#source.length) throw new Fault("this action has no closing }}", start);
      this.#scanToken(space > 0);
    }
  }

  #scanToken(spaced: boolean): void {
    for (const [kind, pattern] of PATTERNS) {
      const text = this.#match(pattern);
      if (!text) continue;
      this.#push(kind, text, this.#offset, spaced);
      this.#offset += text.length;
      return;
    }
    const character = this.#source.charAt(this.#offset);
    if ("\"'`".includes(character)) throw new Fault("this quote is never closed", this.#offset);
    const hint = character === "-" ? '; read a key with a dash as (index . "a-b")' : "";
    throw new Fault(`unexpected ${excerpt(character)}${hint}`, this.#offset);
  }

  #skipComment(start: number): void {
    const end = this.#source.indexOf("*/", this.#offset + 2);
    this.#offset = end + 2;
    if (end < 0 || !this.#skipClose()) throw new Fault("a comment must end with */}}", start);
  }

  #skipClose(): boolean {
    const close = this.#match(CLOSE);
    this.#offset += close.length;
    if (close.length > 2) this.#offset += this.#match(SPACE).length;
    return close !== "";
  }

  #push(kind: Token["kind"], text: string, at: number, spaced = false): void {
    this.#tokens.push({ kind, text, at, spaced });
  }

  #match(pattern: RegExp): string {
    pattern.lastIndex = this.#offset;
    return pattern.exec(this.#source)?.[0] ?? "";
  }
}

export function unexpected(token: Token, wanted: string): Fault {
  return new Fault(`expected ${wanted}, found ${excerpt(token.text)}`, token.at);
}
