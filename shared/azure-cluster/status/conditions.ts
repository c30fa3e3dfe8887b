import { gravest, type Verdict } from "../../engine/conditions.ts";
import type { ReportInput } from "../../engine/pipeline.ts";
import { describeEntry, entriesOf, type Ledger } from "../../network/ledger.ts";
import { isIdle, phaseVerdict, type Finding } from "../../network/verdicts.ts";
import type { Setback } from "../../store/rows.ts";
import type { ClusterMemory } from "../memory.ts";

/** CAPZ's names for each phase: its condition, and its service in longRunningOperationStates. */
export const PHASE_NAMES: Record<string, { condition: string; service: string }> = {
  "resource-group": { condition: "ResourceGroupReady", service: "group" },
  vnet: { condition: "VNetReady", service: "virtualnetworks" },
  "security-groups": { condition: "SecurityGroupsReady", service: "securitygroups" },
  "route-tables": { condition: "RouteTablesReady", service: "routetables" },
  "public-ips": { condition: "PublicIPsReady", service: "publicips" },
  "nat-gateways": { condition: "NATGatewaysReady", service: "natgateways" },
  subnets: { condition: "SubnetsReady", service: "subnets" },
  "load-balancers": { condition: "LoadBalancersReady", service: "loadbalancers" },
};

/** `Ready`, then one verdict per phase, then `InSync` while there is drift that stays. */
export function verdictsOf({ object, memory, setbacks }: ReportInput<ClusterMemory>): Verdict[] {
  const ledger = memory.network;
  const deleting = object.metadata.deletionTimestamp !== undefined;
  const phases = Object.entries(PHASE_NAMES).map(([phase, { condition }]): Verdict => {
    const setback = setbacks[phase];
    const finding = setback ? findingOf(phase, setback) : phaseFinding(ledger, phase, deleting);
    return { type: condition, ...finding };
  });
  // A phase that only waits for another, or is done deleting, is never the news.
  const rank = (verdict: Verdict): number => (verdict.reason === "Deleted" ? 2 : +isIdle(verdict));
  const worst = gravest(phases.toSorted((a, b) => rank(a) - rank(b)));
  const ready = worst ?? { status: "True", reason: "Succeeded" };
  return [{ ...ready, type: "Ready" }, ...phases, ...driftVerdict(ledger)];
}

function phaseFinding(ledger: Ledger, phase: string, deleting: boolean): Finding {
  if (!ledger.current) return { status: "False", severity: "Info", reason: "Waiting" };
  const finding = phaseVerdict(ledger, phase);
  const isGone = deleting && finding.status === "True";
  return isGone ? { status: "False", severity: "Info", reason: "Deleted" } : finding;
}

function findingOf(phase: string, { reason, message }: Setback): Finding {
  return { status: "False", severity: "Warning", reason, message: `${phase}: ${message}` };
}

function driftVerdict(ledger: Ledger): Verdict[] {
  const message = entriesOf(ledger)
    .flatMap((entry) => (entry.drift ? `${describeEntry(entry)} has ${entry.drift}` : []))
    .join("; ");
  const drifted = { type: "InSync", status: "False", severity: "Warning" } as const;
  return message ? [{ ...drifted, reason: "ReplacementRequired", message }] : [];
}
