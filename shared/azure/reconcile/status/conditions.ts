import { gravest, type ConditionUpdate } from "../../../engine/conditions.ts";
import type { ReportInput } from "../../../engine/pipeline.ts";
import { describeEntry, entriesOf, type Entry, type Ledger } from "../ledger/ledger.ts";
import { isIdle, relevantEntries, verdictOn, type Finding } from "./resource-conditions.ts";
import type { Setback } from "../../../store/rows.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import type { NetworkCheckpoint } from "../visit.ts";

const MAX_FINDINGS = 20;

/** `Ready`, then one verdict per type, then `InSync` and `FieldsIgnored` if they have news. */
export function verdictsOf(
  { object, checkpoint, setbacks }: ReportInput<NetworkCheckpoint>,
  names: ReadonlyMap<ResourceType, { condition: string }>,
): ConditionUpdate[] {
  const ledger = checkpoint.network;
  const deleting = object.metadata.deletionTimestamp !== undefined;
  const relevant = relevantEntries(ledger);
  const phases = [...names].flatMap(
    ([{ name, phase, optional }, { condition }]): ConditionUpdate[] => {
      const entries = relevant.filter(({ type }) => type === name);
      if (optional && entries.length === 0) return [];
      const setback = setbacks[phase];
      const finding = setback ? findingOf(phase, setback) : typeFinding(ledger, entries, deleting);
      return [{ type: condition, ...finding }];
    },
  );
  // A phase that only waits for another, or is done deleting, is never the news.
  const rank = (verdict: ConditionUpdate): number =>
    verdict.reason === "Deleted" ? 2 : +isIdle(verdict);
  const worst = gravest(phases.toSorted((a, b) => rank(a) - rank(b)));
  const ready = worst ?? { status: "True", reason: "Succeeded" };
  return [
    { ...ready, type: "Ready" },
    ...phases,
    ...driftVerdict(ledger),
    ...ignoredVerdict(relevant),
  ];
}

function typeFinding(ledger: Ledger, entries: Entry[], deleting: boolean): Finding {
  if (!ledger.current) return { status: "False", severity: "Info", reason: "Waiting" };
  const finding = verdictOn(ledger, entries);
  const isGone = deleting && finding.status === "True";
  return isGone ? { status: "False", severity: "Info", reason: "Deleted" } : finding;
}

function findingOf(phase: string, { reason, message }: Setback): Finding {
  return { status: "False", severity: "Warning", reason, message: `${phase}: ${message}` };
}

function driftVerdict(ledger: Ledger): ConditionUpdate[] {
  const findings = entriesOf(ledger).flatMap((entry) => {
    const drift = entry.drift && { reason: "ReplacementRequired", message: `has ${entry.drift}` };
    return [drift || [], entry.caveat ?? []]
      .flat()
      .map(({ reason, message }) => ({ reason, message: `${describeEntry(entry)} ${message}` }));
  });
  const { pendingCorrections } = ledger;
  if (pendingCorrections) {
    findings.unshift({ reason: "CorrectionsPending", message: pendingCorrections });
  }
  const [first] = findings;
  if (!first) return [];
  const message = listFindings(findings.map((finding) => finding.message));
  return [{ type: "InSync", status: "False", severity: "Warning", reason: first.reason, message }];
}

function ignoredVerdict(entries: Entry[]): ConditionUpdate[] {
  const findings = entries.flatMap((entry) =>
    entry.ignored ? `${describeEntry(entry)} ${entry.ignored}` : [],
  );
  if (findings.length === 0) return [];
  return [
    { type: "FieldsIgnored", status: "True", reason: "NotOwned", message: listFindings(findings) },
  ];
}

function listFindings(findings: string[]): string {
  const more = findings.length - MAX_FINDINGS;
  return [...findings.slice(0, MAX_FINDINGS), ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}
