import { isDeepStrictEqual } from "node:util";
import { DELETION_POLICIES, DELETION_POLICY } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest } from "../../../model/object.ts";
import { pauseOf } from "../../../model/pause.ts";
import type { Problem } from "../../../model/problem.ts";
import { enrolledKind } from "../enrolled-kind.ts";
import { owningMachineKey } from "./input.ts";
import { azureMachineJob } from "./job.ts";

const stored = storedKind("AzureMachine");

export const azureMachineKind = enrolledKind(
  {
    ...stored,
    annotations: { [DELETION_POLICY]: DELETION_POLICIES },
    defaults: withProviderId,
    validate(object, previous) {
      return {
        problems: previous && isEnrolled(object) ? editProblems(object, previous) : [],
        warnings: [],
      };
    },
    references(object) {
      const target = isEnrolled(object) && owningMachineKey(object);
      return target ? [{ target, watches: true }] : [];
    },
    columns: [
      {
        name: "Ready",
        description: "Whether its VM runs.",
        value: (object) => readyOf(object)?.status,
      },
      {
        name: "Severity",
        description: "How grave False is.",
        value: (object) => readyOf(object)?.severity,
      },
      {
        name: "Reason",
        description: "Why, in one word.",
        value: (object) => (pauseOf(object) ?? readyOf(object))?.reason,
      },
      {
        name: "Message",
        description: "Why, for people.",
        priority: 1,
        value: (object) => (pauseOf(object) ?? readyOf(object))?.message,
      },
      {
        name: "State",
        description: "The VM's provisioning state.",
        jsonPath: ".status.vmState",
        value: (object) => textAt(object, "status.vmState"),
      },
      {
        name: "Machine",
        description: "Its owner.",
        priority: 1,
        value: (object) => owningMachineKey(object)?.name,
      },
      {
        name: "VM ID",
        description: "The VM's provider id.",
        priority: 1,
        jsonPath: ".spec.providerID",
        value: (object) => textAt(object, "spec.providerID"),
      },
      {
        name: "VM Size",
        description: "The VM's size.",
        priority: 1,
        jsonPath: ".spec.vmSize",
        value: (object) => textAt(object, "spec.vmSize"),
      },
    ],
  },
  azureMachineJob,
);

/** The id shows that the VM has existed, so a manifest that lacks it does not take it away. */
function withProviderId(object: Manifest, previous: Manifest | undefined): Manifest {
  const providerID = previous && isEnrolled(previous) && textAt(previous, "spec.providerID");
  return providerID ? { ...object, spec: { providerID, ...specOf(object) } } : object;
}

/** A VM is never updated, so once it has been asked for, any other edit would be silently ignored. */
function editProblems(object: Manifest, previous: Manifest): Problem[] {
  if (!valueAt(previous, "status.vmState") && !textAt(previous, "spec.providerID")) return [];
  const [before, after] = [specOf(previous), specOf(object)];
  const message = "cannot change once the VM exists; replace the Machine instead";
  return Object.keys({ ...before, ...after })
    .filter(
      (field) => field !== "additionalTags" && !isDeepStrictEqual(before[field], after[field]),
    )
    .map((field) => ({ path: ["spec", field], message }));
}

function specOf({ spec }: Manifest): Record<string, unknown> {
  return isJsonObject(spec) ? spec : {};
}

function readyOf(object: Manifest): ReturnType<typeof conditionsOf>[number] | undefined {
  return conditionsOf(object).find(({ type }) => type === "Ready");
}
