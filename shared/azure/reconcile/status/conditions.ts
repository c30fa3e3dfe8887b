import { mostSevere, type ConditionUpdate } from "../../../engine/conditions.ts";
import type { ReportInput } from "../../../engine/pipeline.ts";
import { entriesOf, type TypedLedger } from "../ledger/ledger.ts";
import type { Entry } from "../ledger/entry.ts";
import {
  conditionFor,
  isWaiting,
  relevantEntries,
  type ConditionState,
} from "./resource-conditions.ts";
import type { PhaseFailure } from "../../../store/rows.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import { listFirst } from "./list-names.ts";
import type { TypeList } from "../type-list.ts";
import { ledgerIn, type ManagedResources } from "../scope.ts";

const MAX_FINDINGS = 20;

/**
 * `Ready`, then a condition for each type in `names`, then `InSync` and `FieldsIgnored` if they have
 * anything to report. `Ready` covers every type, named or not.
 */
export function resourceConditions<Checkpoint>(
  managed: ManagedResources<Checkpoint>,
  { object, checkpoint, failedPhases }: ReportInput<Checkpoint>,
  names: ReadonlyMap<ResourceType, { condition: string }> = new Map(),
): ConditionUpdate[] {
  const scope = ledgerIn(managed, checkpoint);
  const deleting = object.metadata.deletionTimestamp !== undefined;
  const relevant = relevantEntries(scope.ledger);
  const named = [...names.keys()];
  const unnamed = scope.types.all.filter(({ name }) => !named.some((type) => type.name === name));
  const byType = [...named, ...unnamed].flatMap((type) => {
    const entries = relevant.filter((entry) => entry.type === type.name);
    if (type.optional && entries.length === 0) return [];
    const failure = failedPhases[type.phase];
    const state = failure
      ? failedPhaseState(type.phase, failure)
      : typeState(scope, entries, deleting);
    return { type: names.get(type)?.condition ?? "", ...state };
  });
  // Ready takes its reason from a waiting or deleted type only if no other type is as severe.
  const rank = (state: ConditionState): number =>
    state.reason === "Deleted" ? 2 : +isWaiting(state);
  const worst = mostSevere(byType.toSorted((a, b) => rank(a) - rank(b)));
  return [
    { ...(worst ?? { status: "True", reason: "Succeeded" }), type: "Ready" },
    ...byType.filter(({ type }) => type !== ""),
    ...inSyncCondition(scope),
    ...ignoredCondition(scope.types, relevant),
  ];
}

function typeState(scope: TypedLedger, entries: Entry[], deleting: boolean): ConditionState {
  if (!scope.ledger.current) return { status: "False", severity: "Info", reason: "Waiting" };
  const state = conditionFor(scope, entries);
  const isGone = deleting && state.status === "True";
  return isGone ? { status: "False", severity: "Info", reason: "Deleted" } : state;
}

function failedPhaseState(phase: string, { reason, message }: PhaseFailure): ConditionState {
  return { status: "False", severity: "Warning", reason, message: `${phase}: ${message}` };
}

function inSyncCondition({ ledger, types }: TypedLedger): ConditionUpdate[] {
  const findings = entriesOf(ledger).flatMap((entry) => {
    const drift = entry.drift && { reason: "ReplacementRequired", message: `has ${entry.drift}` };
    return [drift || [], entry.caveat ?? []]
      .flat()
      .map(({ reason, message }) => ({ reason, message: `${types.describe(entry)} ${message}` }));
  });
  const { pendingCorrections } = ledger;
  if (pendingCorrections) {
    findings.unshift({ reason: "CorrectionsPending", message: pendingCorrections });
  }
  const [first] = findings;
  if (!first) return [];
  const message = listFirst(
    MAX_FINDINGS,
    findings.map((finding) => finding.message),
  );
  return [{ type: "InSync", status: "False", severity: "Warning", reason: first.reason, message }];
}

function ignoredCondition(types: TypeList, entries: Entry[]): ConditionUpdate[] {
  const findings = entries.flatMap((entry) =>
    entry.ignored ? `${types.describe(entry)} ${entry.ignored}` : [],
  );
  if (findings.length === 0) return [];
  return [
    {
      type: "FieldsIgnored",
      status: "True",
      reason: "NotOwned",
      message: listFirst(MAX_FINDINGS, findings),
    },
  ];
}
