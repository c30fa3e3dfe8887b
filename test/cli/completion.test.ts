import { expect, test } from "vitest";
import { complete } from "../../cli/completion/candidates.ts";
import { createProgram } from "../../cli/program.ts";
import { recordingTerminal } from "./terminal.ts";

const program = createProgram(recordingTerminal().terminal);
const names = {
  objects: async (kind, { namespace = "default" }) => [`${kind}-in-${namespace}`, "other"],
  namespaces: async () => ["team-a"],
};

test.for([
  ["re", ["reconcile", "restore", "resume"]],
  ["_", []],
  ["rollout pr", ["promote"]],
  ["get --w", ["--watch"]],
  ["get clusters -o y", ["yaml"]],
  ["get clusters --output=j", ["--output=json"]],
  ["get clustercl", ["clusterclasses", "clusterclassrevisions"]],
  ["get -n team-a md m", ["md-in-team-a"]],
  ["describe --namespace=x cl/c", ["cl/cl-in-x"]],
  ["get kubeconfig c", ["clusters-in-default"]],
  ["get cl other ", []],
  ["delete md other ", ["md-in-default"]],
  ["scale sec", []],
  ["rollout status r", ["rollouts-in-default"]],
  ["waves status c", ["clusterclasses-in-default"]],
  ["export all.jsonl --cluster c", ["clusters-in-default"]],
  ["apply -n ", ["team-a"]],
  ["apply -f a.yaml ", "files"],
  ["restore ", "files"],
  ["completion z", ["zsh"]],
] as const)("slipway %s", async ([line, expected]) => {
  const offered = await complete(program, line.split(" "), names);
  expect(offered === "files" ? offered : offered.map(({ word }) => word).toSorted()).toEqual(
    expected,
  );
});
