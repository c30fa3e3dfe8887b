import { Fault } from "./fault.ts";
import type { Value } from "./values.ts";

/** The variables of one block, in front of those of the blocks around it. */
export class Scope {
  readonly #variables = new Map<string, Value>();
  readonly #outer: Scope | undefined;

  constructor(outer?: Scope) {
    this.#outer = outer;
  }

  declare(name: string, value: Value): void {
    this.#variables.set(name, value);
  }

  assign(name: string, value: Value): void {
    this.#holderOf(name).set(name, value);
  }

  read(name: string): Value {
    return this.#holderOf(name).get(name);
  }

  #holderOf(name: string): Map<string, Value> {
    if (this.#variables.has(name)) return this.#variables;
    if (!this.#outer) throw new Fault(`variable ${name} is not declared`);
    return this.#outer.#holderOf(name);
  }
}
