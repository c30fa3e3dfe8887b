import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withVerdict } from "../../../../shared/engine/kstatus/additions.ts";
import { ownsStatus, verdictOf } from "../../../../shared/engine/kstatus/verdict.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { WAVES } from "../../../../shared/model/cluster-api/waves.ts";
import { apiVersionOf, converted } from "../../../../shared/model/kind.ts";
import { kstatus } from "../../../support/kstatus.ts";

type Row = (typeof kinds)[number];

const TIME = "2026-01-01T00:00:00Z";
const named = (rows: Row[]) =>
  rows.flatMap((kind) =>
    kind.versions.map((version) => [kind.kind, apiVersionOf(kind, version), kind] as const),
  );

/** What else a kind's own completion reads. */
const OUTCOME_FIELDS = {
  AnalysisRun: { ready: { phase: "Successful" }, failed: { phase: "Failed" } },
  Infrastructure: { ready: { lastOperation: { state: "Succeeded" } } },
};

function statusFor(kind: Row, outcome: "ready" | "working" | "failed") {
  const state = {
    ready: { status: "True", reason: "Ready" },
    working: { status: "False", severity: "Info", reason: "Creating" },
    failed: { status: "False", severity: "Error", reason: "InvalidSpec" },
  }[outcome];
  const summary = (kind.kstatus && kind.kstatus.condition) || "Ready";
  const conditions = [summary, "InfrastructureReady"].map((type) => {
    return { type, ...state, observedGeneration: 1, lastTransitionTime: TIME };
  });
  return { conditions, ...OUTCOME_FIELDS[kind.kind]?.[outcome] };
}

function read(kind: Row, apiVersion: string, generation: number, status?: object) {
  const stored = {
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    metadata: {
      name: "one",
      uid: "uid",
      resourceVersion: "1",
      creationTimestamp: TIME,
      generation,
      finalizers: kind.finalizer ? [kind.finalizer] : [],
      annotations: kind.kind === "ClusterClass" ? { [WAVES]: "- name: all" } : {},
    },
    spec: {},
    status,
  };
  const object = converted(kind, stored, apiVersion);
  const verdict = ownsStatus(kind, object) ? verdictOf(kind, object, Date.parse(TIME)) : undefined;
  return kstatus(withVerdict(object, verdict));
}

test.each(named(kinds.filter((kind) => kind.job && kind.kstatus !== false)))(
  "kstatus follows a %s in %s through its life",
  (_, apiVersion, kind) => {
    const [ready, failed] = [statusFor(kind, "ready"), statusFor(kind, "failed")];

    expect({
      new: read(kind, apiVersion, 1),
      partlyReported: read(kind, apiVersion, 1, { observedGeneration: 1 }),
      working: read(kind, apiVersion, 1, statusFor(kind, "working")),
      ready: read(kind, apiVersion, 1, ready),
      edited: read(kind, apiVersion, 2, ready),
      readyIsOld: read(kind, apiVersion, 2, { ...ready, observedGeneration: 2 }),
      failed: read(kind, apiVersion, 1, failed),
      fixed: read(kind, apiVersion, 2, failed),
    }).toEqual({
      new: "InProgress",
      partlyReported: "InProgress",
      working: "InProgress",
      ready: "Current",
      edited: "InProgress",
      readyIsOld: "InProgress",
      failed: "Failed",
      fixed: "InProgress",
    });
  },
);

test("nobody waits for a kind that has no job", () => {
  const states = named(kinds.filter(({ job }) => !job)).map(([, apiVersion, kind]) =>
    read(kind, apiVersion, 1),
  );

  expect(new Set(states)).toEqual(new Set(["Current"]));
});

test("the docs name each kind that kstatus cannot read", () => {
  const unreadable = kinds.filter((kind) => kind.kstatus === false).map(({ kind }) => kind);

  expect(unreadable).toEqual(["Rollout"]);
  expect(readFileSync("docs/gitops.md", "utf8")).toContain("kstatus cannot read a Rollout");
});
