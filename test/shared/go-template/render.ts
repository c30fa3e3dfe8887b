import { describe, expect, it } from "vitest";
import { compileTemplate, TemplateError } from "../../../shared/go-template/template.ts";

const DATA = {
  name: "prod",
  count: 3,
  ratio: 1.5,
  on: true,
  off: false,
  blank: "",
  nothing: null,
  zones: ["a", "b", "c"],
  none: [],
  tags: { team: "core", env: "dev" },
  builtin: { cluster: { name: "east", topology: { version: "v1.31.2" } } },
};

export function render(template: string, data: unknown = DATA): string {
  return compileTemplate(template).render(data);
}

/** The message of the TemplateError that a template ends in. Any other error is thrown. */
export function refusal(template: string, data?: unknown): string {
  try {
    return `not refused: ${render(template, data).slice(0, 100)}`;
  } catch (error) {
    if (error instanceof TemplateError) return error.message;
    throw error;
  }
}

export function describeOutputs(subject: string, cases: [string, string][]): void {
  describe(`templates: ${subject}`, () => {
    it.each(cases)("%j renders as %j", (template, expected) => {
      expect(render(template)).toBe(expected);
    });
  });
}
