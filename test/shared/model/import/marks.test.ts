import { expect, test } from "vitest";
import { APPROVED, IMPORTED } from "../../../../shared/model/annotations.ts";
import { MACHINES } from "../../../../shared/model/cluster-api/enrolment.ts";
import { withImportMarks } from "../../../../shared/model/import/marks.ts";

const imported = { [IMPORTED]: "uid" };
const on = { ...imported, [MACHINES]: "true" };
const off = { ...imported, [MACHINES]: "false" };
const approved = { ...imported, [APPROVED]: "default/a" };

test.each([
  ["a replace keeps machines on", on, {}, on, 1],
  ["a patch that removes the switch keeps them on", on, imported, on, 1],
  ["a value switches them off", on, off, off, 0],
  ["a replace keeps a template's approval", approved, {}, approved, 1],
  ["a patch withdraws it", approved, imported, imported, 0],
  ["what was not imported keeps nothing", { [MACHINES]: "true" }, {}, {}, 0],
])("%s", (_, before, given, after, warningCount) => {
  const stored = { apiVersion: "v1", kind: "Any", metadata: { name: "a", annotations: before } };

  const { metadata, warnings } = withImportMarks({ name: "a", annotations: given }, stored);

  expect(metadata.annotations).toEqual(after);
  expect(warnings).toHaveLength(warningCount);
});
