import { expect, test } from "vitest";
import { labelOf } from "../../cli/apply/drafts.ts";
import { loadDrafts } from "../../cli/apply/load.ts";
import { fileOf } from "./machines.ts";
import { note } from "./prune/sets.ts";
import { recordingTerminal } from "./terminal.ts";

test("-n fills in a namespace, and refuses an object that names another", async () => {
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } };
  const objects = [note("a"), note("b", { namespace: "team" }), note("c", { namespace: "x" })];
  const flags = { filename: [fileOf([namespace, ...objects])], namespace: "team" };

  const { drafts, problems } = await loadDrafts(flags, recordingTerminal().terminal);

  expect(drafts.slice(0, 3).map(({ address }) => labelOf(address))).toEqual([
    "Namespace team",
    "ConfigMap team/a",
    "ConfigMap team/b",
  ]);
  expect(problems).toMatchObject([{ message: 'is "x", but -n says "team"', line: 25 }]);
});
