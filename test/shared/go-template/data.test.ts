import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { FUNCTIONS } from "../../../shared/go-template/functions/index.ts";
import { compileTemplate } from "../../../shared/go-template/template.ts";
import { refusal, render } from "./render.ts";

describe.each(["__proto__", "constructor", "toString", "hasOwnProperty"])("the key %s", (key) => {
  it("is missing unless the data has it", () => {
    expect(render(`{{ .${key} }} {{ hasKey . "${key}" }}`)).toBe("<no value> false");
  });

  it("is read like any other", () => {
    const data = JSON.parse(`{"${key}":{"a":1}}`);
    expect(render(`{{ .${key}.a }} {{ toJson . }}`, data)).toBe(`1 {"${key}":{"a":1}}`);
  });

  it("is set and merged like any other", () => {
    const template = `{{ mergeOverwrite (dict) (set (dict) "${key}" (dict "leak" 1)) | toJson }}`;
    expect(render(template)).toBe(`{"${key}":{"leak":1}}`);
    expect({}).not.toHaveProperty("leak");
  });

  it("is no member of a list or a version", () => {
    expect(refusal(`{{ .zones.${key} }}`)).toContain(`cannot read .${key} of a list`);
    expect(refusal(`{{ (semver "1").${key} }}`)).toContain(`a version has no .${key}`);
  });
});

describe("a template", () => {
  it.each(["__proto__", "constructor", "eval"])("has no function %s", (name) => {
    expect(refusal(`{{ ${name} }}`)).toContain(`function "${name}" is not defined`);
  });

  it("does not render the braces in its data", () => {
    expect(render("{{ .text }}", { text: "{{ fail `x` }}" })).toBe("{{ fail `x` }}");
  });

  it("changes neither its data nor its next render", () => {
    const data = { tags: { count: 1 } };
    const template = compileTemplate('{{ set .tags "count" (add1 .tags.count) }}');
    expect([template.render(data), template.render(data)]).toEqual([
      "map[count:2]",
      "map[count:2]",
    ]);
    expect(data).toEqual({ tags: { count: 1 } });
  });

  it.each([
    ['{{ .missing.deeper | default "x" }} {{ default "x" .nothing }}', "x x"],
    ['{{ hasKey .missing "a" }} {{ fromJson "{" | default "x" }}', "false x"],
    ['{{ int "2.0" }} {{ int "1e3" }} {{ int "010" }} {{ int "08" }} {{ int "-3" }}', "2 0 8 0 -3"],
  ])("is as lenient as Sprig in %j", (template, expected) => {
    expect(render(template)).toBe(expected);
  });
});

describe("the reference", () => {
  it.each([
    ['{{ eq .count 3 }} {{ lt 1 1.5 }} {{ printf "%d" .count }}', "true true 3"],
    ["{{ float64 1000000 }}", "1000000"],
    ['{{ kindOf 1 }} {{ kindIs "int" .count }} {{ int "1.9" }}', "float64 true 1"],
    ["{{ keys .tags }} {{ values .tags }}", "[env team] [dev core]"],
    ['{{ semverCompare "^*" "1" }} {{ semverCompare "!=*" "1" }}', "true false"],
  ])("is right that %j differs from Go", (template, expected) => {
    expect(render(template)).toBe(expected);
  });

  it("lists exactly the functions that exist", () => {
    const page = readFileSync(new URL("../../../docs/templates.md", import.meta.url), "utf8");
    const section = page.slice(page.indexOf("## Functions"), page.indexOf("## Limits"));
    const listed = section.match(/^- .*(?:\n {2}.*)*/gm)?.flatMap((item) => item.match(/`\w+`/g));
    expect(new Set(listed)).toEqual(new Set([...FUNCTIONS.keys()].map((name) => `\`${name}\``)));
  });
});
