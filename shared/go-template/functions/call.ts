import { Fault } from "../fault.ts";
import type { Budget } from "../limits.ts";
import { show } from "../print.ts";
import { describe, type Dict, type Value } from "../values.ts";

export interface TemplateFunction {
  /** How many arguments it takes, counting a piped one. */
  minArgs: number;
  maxArgs: number;
  /** For `and` and `or`: the truth of the argument after which no more are evaluated. */
  stopsAt?: boolean;
  run(call: Call): Value;
}

export type Functions = Record<string, TemplateFunction>;

export function takes(count: number, run: (call: Call) => Value): TemplateFunction {
  return { minArgs: count, maxArgs: count, run };
}

export function takesAtLeast(count: number, run: (call: Call) => Value): TemplateFunction {
  return { minArgs: count, maxArgs: Infinity, run };
}

/** A function whose arguments are all strings. */
export function ofText(run: (...texts: string[]) => Value): TemplateFunction {
  return takes(run.length, (call) => run(...call.values.map((_, index) => call.text(index))));
}

/** The arguments of one call. As in Go, one of the wrong type is an error and is not converted. */
export class Call {
  constructor(
    readonly values: Value[],
    readonly budget: Budget,
  ) {}

  text(index: number): string {
    const value = this.values[index];
    if (typeof value !== "string") throw this.mismatch(index, "a string");
    return value;
  }

  integer(index: number): number {
    const value = this.values[index];
    if (typeof value === "number" && Number.isSafeInteger(value)) return value;
    throw this.mismatch(index, "a whole number");
  }

  boolean(index: number): boolean {
    const value = this.values[index];
    if (typeof value !== "boolean") throw this.mismatch(index, "a boolean");
    return value;
  }

  list(index: number): Value[] {
    const value = this.values[index];
    if (!Array.isArray(value)) throw this.mismatch(index, "a list");
    return value;
  }

  /** A missing map is an empty one, as Go's nil map is. */
  dict(index: number): Dict {
    const value = this.values[index] ?? new Map<string, Value>();
    if (!(value instanceof Map)) throw this.mismatch(index, "a map");
    return value;
  }

  show(value: Value): string {
    return show(value, this.budget);
  }

  mismatch(index: number, wanted: string): Fault {
    const found = describe(this.values[index]);
    return new Fault(`argument ${index + 1} must be ${wanted}, but is ${found}`);
  }
}
