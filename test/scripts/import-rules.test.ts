import { expect, it } from "vitest";
import { wrongImports } from "../../scripts/import-rules.ts";

it.each([
  ["shared/engine/a.ts", 'import { b } from "../store/b.ts";', 0],
  ["shared/store/a.ts", 'import type { B } from "../engine/b.ts";', 1],
  ["shared/jobs/topology/a.ts", 'export { b } from "../azure-cluster/b.ts";', 1],
  ["shared/api/a.ts", 'import { kinds } from "../kinds.ts";', 1],
  ["functions/a.ts", 'await import("../infra/local/stack.ts");', 1],
  ["shared/app.ts", 'import "../test/support/world.ts";', 1],
  ["infra/local/arm/a.ts", 'import { b } from "../../../shared/azure/network/cidr.ts";', 1],
  ["shared/jobs/new-job/a.ts", "", 1],
])("judges %s with `%s`", (file, source, count) => {
  expect(wrongImports(file, source)).toHaveLength(count);
});
