import type { TemplateFunction } from "./functions/call.ts";
import type { Value } from "./values.ts";

/** `at` is everywhere an offset into the template. */
export type Term = { at: number; fields: string[] } & (
  | { kind: "literal"; value: Value }
  | { kind: "dot" }
  | { kind: "variable"; name: string }
  | { kind: "function"; name: string; definition: TemplateFunction }
  | { kind: "group"; pipeline: Pipeline }
);

export interface Command {
  head: Term;
  args: Term[];
}

export interface Pipeline {
  variables: string[];
  /** `=` rather than `:=`. */
  assigns: boolean;
  commands: Command[];
}

export interface Block {
  kind: "if" | "with" | "range";
  at: number;
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export type Node =
  | Block
  | { kind: "text"; at: number; text: string }
  | { kind: "action"; at: number; pipeline: Pipeline }
  | { kind: "template"; at: number; name: string; pipeline: Pipeline | undefined }
  | { kind: "break" | "continue"; at: number };

export interface Program {
  body: Node[];
  defined: Map<string, Node[]>;
}
