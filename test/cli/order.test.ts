import { expect, test } from "vitest";
import { draftRank } from "../../cli/apply/order.ts";

const draft = (kind: string, manifest = {}) => ({ address: { kind: { kind } }, manifest });
const metadata = { annotations: { "slipway.dev/machines": "true" } };

test("only a Cluster that switches machines on, and has no class, is written before the templates", () => {
  const drafts = {
    plain: draft("Cluster"),
    fromClass: draft("Cluster", { metadata, spec: { topology: { class: "c" } } }),
    template: draft("AzureMachineTemplate"),
    withMachines: draft("Cluster", { metadata }),
    identity: draft("AzureClusterIdentity"),
  };
  const order = Object.keys(drafts).toSorted((a, b) => draftRank(drafts[a]) - draftRank(drafts[b]));
  expect(order).toEqual(["identity", "withMachines", "template", "plain", "fromClass"]);
});
