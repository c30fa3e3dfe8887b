import { applyOperator, MAX_EXPANDED_LENGTH, TOO_LARGE, type Result } from "./operators.ts";

export type Variables = (name: string) => string | undefined;

/** What some text stands for, and the offset after it. */
export type Substitution = Result & { end: number; name?: string };

const MAX_DEPTH = 20;
/** Characters that the operators of one file may look at, which keeps time in step with its size. */
const MAX_WORK = 64 * 2 ** 20;

const LENGTH = /\$\{#(\w+)\}/y;
const HEAD = /\$\{ *(\w+) *(\}|:[-=?+]|=|:|##?|%%?|\/[/#%]?|(?:,,?|\^\^?)(?=\}))/y;
const OTHER_OPERATOR = /\$\{(?:([#!])\w|\w+([-?+,^@[]))/y;
const DEFAULTS = new Set(["=", ":=", ":-", ":?", ":+"]);
const HOW_TO_ESCAPE = "write $${ for a literal ${";

// What ends an argument, or means something within it.
const LAST_ARGUMENT = /\$\{|[}\n]/g;
const OFFSET = /\$\{|:+|[}\n]/g;
const SEARCH = /\$\$|\\[/\\]|\$\{|\/+|[}\n]/g;
const REPLACEMENT = /\$\$|\\[/\\]|\$\{|[}\n]/g;

/** Reads the `${…}` forms of one text. No message quotes it, since it may be part of a password. */
export class Substituter {
  private work = 0;

  constructor(
    private readonly source: string,
    private readonly variables: Variables,
  ) {}

  at(start: number, depth = 0): Substitution {
    const [length, measured] = this.match(LENGTH, start);
    const [head = length, name = measured, operator = "}"] = this.match(HEAD, start);
    if (head === undefined || name === undefined) return this.refuseForm(start);
    const value = this.variables(name);
    const afterHead = start + head.length;

    if (/^[},^]/.test(operator)) {
      const end = operator === "}" ? afterHead : afterHead + 1;
      if (value === undefined) {
        return {
          end,
          problem: `variable ${name} is not set; export it, or set it with --env-file`,
        };
      }
      const result = this.withinBudget(value.length, () => {
        if (length) return { value: String(Buffer.byteLength(value)) };
        return operator === "}" ? { value } : applyOperator(operator, value, []);
      });
      return { end, name, ...result };
    }

    if (depth >= MAX_DEPTH) {
      const problem = `defaults are nested over ${MAX_DEPTH} levels deep`;
      return { end: this.endOfLine(start), problem };
    }
    const args = this.readArguments(operator, afterHead, depth + 1);
    const last = args.at(-1);
    if (!last || args.includes(undefined)) {
      return { end: this.endOfLine(start), problem: `a \${ is never closed; ${HOW_TO_ESCAPE}` };
    }
    const result = this.evaluate(
      operator,
      value,
      args.filter((each) => each !== undefined),
    );
    return { ...result, end: last.end, name };
  }

  private evaluate(operator: string, value: string | undefined, args: Substitution[]): Result {
    const isDefault = DEFAULTS.has(operator);
    const misleads = operator === ":+" || (operator === ":?" && !value);
    const asDefault = misleads ? `${operator} is a default, the same as :-` : undefined;
    if (isDefault && value) return { value, warning: asDefault };

    const texts: string[] = [];
    let inner: string | undefined;
    for (const argument of args) {
      if ("problem" in argument) return argument;
      texts.push(argument.value);
      inner ??= argument.warning;
    }
    const [first = ""] = texts;
    if (isDefault) return { value: first, warning: asDefault ?? inner };
    if (operator.startsWith("/") && args.length === 1) {
      return { problem: "a replacement needs a second /, as in ${VAR/x/y} or ${VAR/x/}" };
    }

    const subject = value ?? "";
    const steps = /^[#%]/.test(operator) ? first.length + 1 : 1;
    const cost = (subject.length + 1) * steps + texts.join("").length;
    const result = this.withinBudget(cost, () => applyOperator(operator, subject, texts));
    if ("problem" in result) return result;
    const unset = value === undefined ? "the variable is not set, and counts as empty" : undefined;
    return { value: result.value, warning: unset ?? result.warning ?? inner };
  }

  /** An argument that its line does not close is undefined. */
  private readArguments(
    operator: string,
    start: number,
    depth: number,
  ): (Substitution | undefined)[] {
    const isReplacement = operator.startsWith("/");
    if (!isReplacement && operator !== ":") return [this.readArgument(LAST_ARGUMENT, start, depth)];
    const first = this.readArgument(isReplacement ? SEARCH : OFFSET, start, depth);
    if (!first || this.isClosed(first)) return [first];
    return [
      first,
      this.readArgument(isReplacement ? REPLACEMENT : LAST_ARGUMENT, first.end, depth),
    ];
  }

  private readArgument(marks: RegExp, start: number, depth: number): Substitution | undefined {
    let value = "";
    let problem: string | undefined;
    let warning: string | undefined;
    let position = start;
    for (;;) {
      marks.lastIndex = position;
      const mark = marks.exec(this.source);
      if (!mark || mark[0] === "\n") return problem ? { end: position, problem } : undefined;
      value += this.source.slice(position, mark.index);
      position = marks.lastIndex;
      if (mark[0] === "${") {
        const inner = this.at(mark.index, depth);
        position = inner.end;
        if ("problem" in inner) problem ??= inner.problem;
        else if (value.length > MAX_EXPANDED_LENGTH) problem ??= TOO_LARGE;
        else [value, warning] = [value + inner.value, warning ?? inner.warning];
      } else if (/^[$\\]/.test(mark[0])) {
        value += mark[0].charAt(1);
      } else {
        return problem ? { end: position, problem } : { end: position, value, warning };
      }
    }
  }

  /** Whether the form ends with this argument, or is cut short in it. */
  private isClosed({ end }: Substitution): boolean {
    return !/[/:]/.test(this.source.charAt(end - 1));
  }

  private withinBudget(cost: number, evaluate: () => Result): Result {
    this.work += cost;
    if (this.work <= MAX_WORK) return evaluate();
    return { problem: "this file's variables take too much work; use shorter values or patterns" };
  }

  private refuseForm(start: number): Substitution {
    const [, prefix, suffix] = this.match(OTHER_OPERATOR, start);
    const form = prefix ? `\${${prefix}VAR…}` : suffix ? `\${VAR${suffix}…}` : "this ${…}";
    const [text = ""] = this.match(/\$\{[^}"'\n]*\}?/y, start);
    return {
      end: start + text.length,
      problem: `${form} is not supported; use \${VAR} or \${VAR:=default}, or ${HOW_TO_ESCAPE}`,
    };
  }

  private match(pattern: RegExp, start: number): (string | undefined)[] {
    pattern.lastIndex = start;
    return pattern.exec(this.source) ?? [];
  }

  private endOfLine(start: number): number {
    const end = this.source.indexOf("\n", start);
    return end < 0 ? this.source.length : end;
  }
}
