import { expect, it } from "vitest";
import { inspectEtcds } from "../../../../shared/jobs/etcd/findings.ts";
import { etcd } from "./etcds.ts";

const DELETED = { deletionTimestamp: "2026-01-01T00:00:00Z" };
const ANNOTATED = { annotations: { "gardener.cloud/operation": "reconcile" } };
const updated = (status: string) => ({ conditions: [{ type: "AllMembersUpdated", status }] });
const UNREADY = { ready: false, ...updated("False") };

it.each([
  [{ ...UNREADY, observedGeneration: 2 }, { ...DELETED, ...ANNOTATED }, "is being deleted"],
  [{ ...UNREADY, observedGeneration: undefined }, ANNOTATED, "has no observedGeneration yet"],
  [{ ...UNREADY, observedGeneration: 2 }, ANNOTATED, "has observedGeneration 2, but generation 3"],
  [UNREADY, ANNOTATED, "still has the annotation gardener.cloud/operation"],
  [UNREADY, {}, "has AllMembersUpdated=False"],
  [updated("False"), {}, "has AllMembersUpdated=False"],
  [updated("Unknown"), {}, "has AllMembersUpdated=Unknown"],
  [{ ...updated("True"), ready: false }, {}, "is not ready"],
  [{ ready: undefined }, {}, "is not ready"],
])("the first match wins: %j %j", (status, metadata, finding) => {
  expect(inspectEtcds([etcd("main", status, metadata)], 1)).toEqual({
    findings: [`Etcd main ${finding}`],
    isError: false,
  });
});

it.each([{}, updated("True"), { lastErrors: [], lastError: "" }])("%j is ready", (status) => {
  expect(inspectEtcds([etcd("a", status), etcd("b"), etcd("c")], 2).findings).toEqual([]);
});

it("collects what is minor across all objects", () => {
  const etcds = [etcd("a", { ready: false }), etcd("b"), etcd("c", {}, DELETED)];

  expect(inspectEtcds(etcds, 2).findings).toEqual([
    "Etcd a is not ready",
    "Etcd c is being deleted",
  ]);
});

it.each([
  [{ lastError: "disk full" }, "disk full"],
  [{ lastErrors: [{ code: "ERR_SYNC", description: "disk full" }] }, "ERR_SYNC: disk full"],
])("a last error ends the poll: %j", (status, error) => {
  const etcds = [etcd("a", { ready: false }), etcd("b", status, DELETED), etcd("c", status)];

  expect(inspectEtcds(etcds, 2)).toEqual({
    findings: [`Etcd b reports an error: ${error}`],
    isError: true,
  });
});

it("looks no further when there are too few", () => {
  expect(inspectEtcds([etcd("a", { lastError: "disk full" })], 2)).toEqual({
    findings: ["1 of 2 found"],
    isError: false,
  });
});
