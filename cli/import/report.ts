import { groupBy } from "../../shared/model/group-by.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { renderPlan } from "../render/plan.ts";
import { indent, printable } from "../render/text.ts";
import type { Colors } from "../terminal.ts";
import type { Tally } from "./store.ts";

const OUTCOMES = {
  observed: "observed",
  "taken-over": "taken over",
  "handed-back": "handed back",
  "not-taken-over": "not taken over",
  "left-alone": "left alone",
  refused: "refused",
  failed: "failed",
} as const;

export type Outcome = keyof typeof OUTCOMES;

/** What became of one cluster. `-o json` prints these. */
export interface ClusterReport {
  namespace: string;
  name: string;
  outcome: Outcome;
  /** Why it was left alone, refused or failed, or why an observed cluster has no plan. */
  problems: string[];
  notes: string[];
  objects?: Tally;
  /** What Slipway would do, once it is active. */
  plan?: Plan;
}

export function renderReport(report: ClusterReport, colors: Colors): string[] {
  const { namespace, name, outcome, problems, notes, objects, plan } = report;
  const counts = Object.entries(objects ?? {}).flatMap(([what, count]) =>
    count > 0 ? `${count} ${what}` : [],
  );
  const copies = counts.length > 0 ? ` (copies: ${counts.join(", ")})` : "";
  return [
    colors.bold(printable(`Cluster ${namespace}/${name}: ${OUTCOMES[outcome]}`)) + copies,
    ...indent([
      ...problems.map((problem) => colors.red(printable(problem))),
      ...notes.map((note) => colors.yellow(printable(`Note: ${note}`))),
      ...(plan ? renderPlan(plan, colors).filter(Boolean) : []),
    ]),
    "",
  ];
}

/** Such as `3 observed, 1 left alone`. */
export function summaryOf(reports: readonly ClusterReport[]): string {
  const groups = groupBy(reports, ({ outcome }) => OUTCOMES[outcome]);
  return [...groups].map(([outcome, { length }]) => `${length} ${outcome}`).join(", ");
}
