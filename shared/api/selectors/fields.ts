import { isJsonObject } from "../../model/json/merge-patch.ts";
import { badRequest } from "../status.ts";
import { anyOf, quote } from "../../model/admission/wording.ts";

export interface FieldTest {
  /** Such as `metadata.name`. */
  field: string;
  equal: boolean;
  value: string;
}

/** A backslash makes text of a comma, an equals sign or another backslash. */
const TERM = /(?:\\.?|[^\\,])+/gs;
const TEST = /^([^!=]*)(!=|==?)((?:\\[\\,=]|[^\\=])*)$/;

/** Refuses any other field than those given: ignored, it would select the wrong objects. */
export function parseFieldSelector(text: string, fields: readonly string[]): FieldTest[] {
  return [...text.matchAll(TERM)].map(([term]) => {
    const [, field, sign, value = ""] = TEST.exec(term) ?? [];
    if (field === undefined) {
      throw badRequest(
        `fieldSelector is not valid at ${quote(term)}: write field=value or field!=value`,
      );
    }
    if (!fields.includes(field)) {
      throw badRequest(`fieldSelector cannot select by ${quote(field)}; use ${anyOf(fields)}`);
    }
    return { field, equal: sign !== "!=", value: value.replaceAll(/\\(.)/g, "$1") };
  });
}

export function passes({ field, equal, value }: FieldTest, object: object): boolean {
  const found = field
    .split(".")
    .reduce<unknown>((parent, name) => (isJsonObject(parent) ? parent[name] : undefined), object);
  return ((found ?? "") === value) === equal;
}

/** The one value that the tests leave a field, if they fix it. */
export function pinned(tests: readonly FieldTest[], field: string): string | undefined {
  return tests.find((test) => test.equal && test.field === field)?.value;
}
