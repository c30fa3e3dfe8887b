import { expect, it } from "vitest";
import { z } from "zod";
import { admit } from "../../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { mergePatch } from "../../../../../shared/model/json/merge-patch.ts";
import type { Manifest } from "../../../../../shared/model/object.ts";

export type Json = ReturnType<typeof JSON.parse>;

/**
 * A value for a field, and a merge patch of the spec that lets it matter. Where the field cannot
 * change alone, `other` is the patch of the spec to compare with.
 */
export type Probe = [value: unknown, given?: object, other?: object];

export interface Walk {
  base: Manifest & { spec: object };
  /** By the field's path under `spec`, with `0` for a list's items. */
  probes: Record<string, Probe>;
  /** What Slipway does with the object, as others see it. It must not just repeat the spec. */
  observe: (manifest: Json) => unknown;
}

interface Field {
  path: string[];
  schema: Json;
}

function fieldsOf(schema: Json, path: string[] = []): Field[] {
  if (schema.items) return fieldsOf(schema.items, [...path, "0"]);
  if (!schema.properties) return [{ path, schema }];
  return Object.entries(schema.properties).flatMap(([name, inner]) =>
    fieldsOf(inner, [...path, name]),
  );
}

function withField(object: Json, [name, ...rest]: string[], value: unknown): Json {
  if (name === undefined) return value;
  const copy = name === "0" ? [...(object ?? [])] : { ...object };
  copy[name] = withField(copy[name], rest, value);
  return copy;
}

/** What admission says of this very field. */
function findingsAt(manifest: Json, path: string[]) {
  const admission = admit(kinds, manifest);
  const findings = admission.ok ? admission.warnings : admission.problems;
  const named = findings.filter((each) => each.path.join() === ["spec", ...path].join());
  return { admission, named: named.map(({ message }) => message).join() };
}

/**
 * One test for each field of a kind's schema: it changes what Slipway does, or is refused, or is
 * named in a warning. A field with no probe fails, so a new one cannot be forgotten.
 */
export function walkFields({ base, probes, observe }: Walk) {
  const { schema: content } = kinds.find(({ kind }) => kind === base.kind)!;
  const root: Json = z.toJSONSchema(content, { io: "input", unrepresentable: "any" });
  const fields = fieldsOf(root.properties.spec);
  const named = fields.map((field) => [field.path.join("."), field] as const);
  const seen = new Map<string, unknown>();
  const observed = (manifest: Json) => {
    const key = JSON.stringify(manifest);
    if (!seen.has(key)) seen.set(key, observe(manifest));
    return seen.get(key);
  };

  it("is observed alike twice, so that any difference is the field's doing", async () => {
    expect(await observe(base)).toEqual(await observed(base));
  });

  it("has no probe for a field that it lacks", () => {
    expect(named.map(([name]) => name)).toEqual(expect.arrayContaining(Object.keys(probes)));
  });

  const refused = named.filter(([, { schema }]) => schema.description === "Not supported.");
  const fixed = named.filter(([, { schema }]) => "const" in schema);
  const others = named.filter((each) => !refused.includes(each) && !fixed.includes(each));

  it.each(refused)("refuses %s", (_, { path }) => {
    expect(findingsAt(withField(base, ["spec", ...path], {}), path).named).toContain(
      "not supported",
    );
  });

  it.each(fixed)("takes only one value for %s", (_, { path, schema }) => {
    const { named: refusal } = findingsAt(withField(base, ["spec", ...path], "another"), path);
    expect(refusal).toContain(String(schema.const));
  });

  it.each(others)("does not ignore %s", async (name, { path }) => {
    expect(probes, "add a probe that shows what the field does").toHaveProperty([name]);
    const [value, given = {}, other = given] = probes[name]!;
    const patched = (spec: Json) => mergePatch(base as Json, { spec });
    const [before, after] = [patched(other), withField(patched(given), ["spec", ...path], value)];
    const { admission, named: warning } = findingsAt(after, path);
    expect(admission).toMatchObject({ ok: true });
    if (/is ignored|has no effect/.test(warning)) return;
    expect(await observed(after)).not.toEqual(await observed(before));
  });
}

/** The same probes, for a part of the schema that is used in several places. */
export function under(prefix: string, probes: Walk["probes"], wrap: (given: object) => object) {
  return Object.fromEntries(
    Object.entries(probes).map(([name, [value, given = {}]]): [string, Probe] => [
      `${prefix}.${name}`,
      [value, wrap(given)],
    ]),
  );
}
