import { valueAt } from "../../model/json/json-values.ts";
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

/** Refuses a field that is not in `fields`, because ignoring it would select the wrong objects. */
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

export function matchesField({ field, equal, value }: FieldTest, object: object): boolean {
  return ((valueAt(object, field) ?? "") === value) === equal;
}

/** The value that the selector requires a field to equal, if any. */
export function requiredValue(tests: readonly FieldTest[], field: string): string | undefined {
  return tests.find((test) => test.equal && test.field === field)?.value;
}
