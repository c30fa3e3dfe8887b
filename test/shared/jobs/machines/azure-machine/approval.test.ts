import { describe, expect, it } from "vitest";
import { mayWrite } from "../../../../../shared/engine/writes/delegation.ts";
import { APPROVED } from "../../../../../shared/model/annotations.ts";
import { kinds } from "../../../../../shared/kinds.ts";

const wide = (scope = "/subscriptions/s") => ({
  identity: "SystemAssigned",
  systemAssignedIdentityRole: { scope },
});
const object = (kind: string, spec: object, metadata = {}) => ({
  apiVersion: "infrastructure.cluster.x-k8s.io/v1beta1",
  kind,
  metadata: { name: "m", namespace: "default", generation: 1, ...metadata },
  spec,
});
const annotations = { [APPROVED]: "default/m" };

describe("a run in the namespace of an approved AzureMachine", () => {
  const actor = object("Machine", {});
  const live = object("AzureMachine", wide(), { annotations });

  it("may enrol it", () => {
    const enrolled = object("AzureMachine", wide(), {
      annotations,
      finalizers: ["slipway.dev/machines"],
    });
    expect(mayWrite(kinds, actor, enrolled, live)).toBe(true);
  });

  it("may neither create it, change its role, nor approve one", () => {
    const edited = object("AzureMachine", wide("/subscriptions/other"), {
      annotations,
      generation: 2,
    });
    expect(mayWrite(kinds, actor, live)).toBe(false);
    expect(mayWrite(kinds, actor, edited, live)).toBe(false);
    expect(mayWrite(kinds, actor, live, object("AzureMachine", wide()))).toBe(false);
  });
});
