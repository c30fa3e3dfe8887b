import { bind, evaluatePipeline, type Frame } from "./evaluate-pipeline.ts";
import { excerpt, Fault, faultsAt } from "./fault.ts";
import { checkDepth, checkLength, type Budget } from "./limits.ts";
import { show } from "./print.ts";
import { Scope } from "./scope.ts";
import type { Block, Node, Program } from "./syntax.ts";
import { describe, fromData, isNil, isTrue, sortedEntries, type Value } from "./values.ts";

type Jump = "break" | "continue" | undefined;

/** One render of a program. */
export class Evaluation {
  readonly #program: Program;
  readonly #budget: Budget;
  #output = "";
  #depth = 0;

  constructor(program: Program, budget: Budget) {
    this.#budget = budget;
    this.#program = program;
  }

  render(data: unknown): string {
    this.#runTemplate(this.#program.body, fromData(data) ?? undefined);
    return this.#output;
  }

  #runTemplate(body: Node[], dot: Value): void {
    const scope = new Scope();
    scope.declare("$", dot);
    this.#runNodes(body, { dot, scope, budget: this.#budget });
  }

  #runNodes(nodes: Node[], frame: Frame): Jump {
    checkDepth(this.#depth);
    this.#budget.spend();
    this.#depth += 1;
    let jump: Jump;
    for (const node of nodes) {
      jump = faultsAt(node.at, () => this.#runNode(node, frame));
      if (jump) break;
    }
    this.#depth -= 1;
    return jump;
  }

  #runNode(node: Node, frame: Frame): Jump {
    this.#budget.spend();
    switch (node.kind) {
      case "text":
        this.#write(node.text);
        return undefined;
      case "action": {
        const value = evaluatePipeline(node.pipeline, frame);
        if (node.pipeline.variables.length > 0) return undefined;
        this.#write(isNil(value) ? "<no value>" : show(value, this.#budget));
        return undefined;
      }
      case "template": {
        const body = this.#program.defined.get(node.name);
        if (!body) throw new Fault(`template ${excerpt(node.name)} is not defined`);
        this.#runTemplate(body, node.pipeline && evaluatePipeline(node.pipeline, frame));
        return undefined;
      }
      case "break":
      case "continue":
        return node.kind;
      default:
        return this.#runBlock(node, { ...frame, scope: new Scope(frame.scope) });
    }
  }

  #runBlock(block: Block, frame: Frame): Jump {
    const value = evaluatePipeline(block.pipeline, frame);
    if (block.kind === "range") return this.#runRange(block, value, frame);
    if (!isTrue(value)) return this.#runNodes(block.otherwise, frame);
    return this.#runNodes(block.body, block.kind === "with" ? { ...frame, dot: value } : frame);
  }

  #runRange({ pipeline, body, otherwise }: Block, value: Value, frame: Frame): Jump {
    const [element, key] = pipeline.variables.toReversed();
    if (key && typeof value === "number") {
      throw new Fault("a range over a number has only one variable");
    }
    let empty = true;
    for (const [index, dot] of entriesOf(value, this.#budget)) {
      empty = false;
      if (key) bind(pipeline, key, index, frame.scope);
      if (element) bind(pipeline, element, dot, frame.scope);
      const jump = this.#runNodes(body, { ...frame, dot, scope: new Scope(frame.scope) });
      if (jump === "break") break;
    }
    if (!empty) return undefined;
    // In Go a break in the else branch ends this range, and a continue goes to the one outside.
    return this.#runNodes(otherwise, frame) === "continue" ? "continue" : undefined;
  }

  #write(text: string): void {
    checkLength(this.#output.length + text.length);
    this.#output += text;
  }
}

function* entriesOf(value: Value, budget: Budget): Generator<[Value, Value]> {
  if (Array.isArray(value)) yield* value.entries();
  else if (value instanceof Map) yield* sortedEntries(value, budget);
  else if (typeof value === "number" && Number.isInteger(value)) {
    for (let index = 0; index < value; index += 1) yield [index, index];
  } else if (!isNil(value)) throw new Fault(`cannot range over ${describe(value)}`);
}
