import { listFirst } from "../reconcile/status/list-names.ts";
import { FIRST_RELEASE, isWithheld, type RevisedPart } from "../reconcile/ledger/revisions.ts";
import { entryOf, type Ledger } from "../reconcile/ledger/ledger.ts";
import type { ListOf } from "../../model/annotations.ts";
import type { ResourcePlan } from "../reconcile/plan.ts";
import { NETWORK_TYPES } from "./types.ts";

// A correction changes what the plan puts in a network. A resource that was built to an earlier
// revision (see revisions.ts) gets the correction only once the user accepts it.

/** Its value lists the corrections that may be made, separated by commas. */
export const ACCEPT_CORRECTIONS = "slipway.dev/accept-corrections";

/** Each correction, with the first revision that has it. */
export const CORRECTIONS = {
  /** A default security group, rule, route table or NAT gateway. */
  defaults: FIRST_RELEASE,
  /** A subnet of ours in someone else's VNet gets its security group and route table. */
  "borrowed-vnet": 2,
  /** An `id` names the resource to attach. */
  "resource-ids": 2,
  /** A rule for another direction or protocol does not displace a default rule. */
  "default-rules": 2,
  /** An imported resource gets an additional tag that CAPZ never gave it. */
  tags: FIRST_RELEASE,
};

export type Correction = keyof typeof CORRECTIONS;

export const CORRECTION_NAMES: ListOf = {
  item: new RegExp(`^(${Object.keys(CORRECTIONS).join("|")})$`),
  expected: `any of ${Object.keys(CORRECTIONS).join(", ")}`,
};

/** A part that a correction puts in a resource. */
export interface CorrectedPart extends Omit<RevisedPart, "since"> {
  correction: Correction;
  /** Follows the resource's name and "would". */
  change: string;
}

export interface Withheld {
  correction: Correction;
  message: string;
}

/** Decides, while one plan is made, which corrected parts go into it. */
export class CorrectionGate {
  readonly withheld: Withheld[] = [];
  private readonly provisional = new Map<string, RevisedPart[]>();

  constructor(
    readonly ledger: Ledger,
    private readonly accepted: ReadonlySet<string>,
  ) {}

  allows(id: string, corrected: CorrectedPart): boolean {
    const { correction, change } = corrected;
    if (this.accepted.has(correction)) return true;
    const revised = { ...corrected, since: CORRECTIONS[correction] };
    const entry = entryOf(this.ledger, id);
    if (entry && isWithheld(entry, revised)) {
      this.withheld.push({
        correction,
        message: `${NETWORK_TYPES.describe(entry)} would ${change}`,
      });
      return false;
    }
    this.provisional.set(id, [...this.allowedIn(id), revised]);
    return true;
  }

  /** The parts that were allowed, and must be reconsidered if the resource turns out to exist. */
  allowedIn(id: string): RevisedPart[] {
    return this.provisional.get(id) ?? [];
  }
}

const MAX_LISTED = 10;

/**
 * What is withheld, and how to accept it. Corrections are a difference from the spec. Defaults that
 * an adopted network does without are not.
 */
export function describeWithheld(
  withheld: Withheld[],
  where = "the AzureCluster or its Cluster",
): ResourcePlan["withheld"] {
  const isDefault = ({ correction }: Withheld): boolean => correction === "defaults";
  return {
    corrections: describe(
      withheld.filter((each) => !isDefault(each)),
      "a live network is not corrected unasked",
      where,
    ),
    defaults: describe(
      withheld.filter(isDefault),
      "what is adopted gets no defaults unasked",
      where,
    ),
  };
}

function describe(withheld: Withheld[], heading: string, where: string): string | undefined {
  if (withheld.length === 0) return undefined;
  const messages = withheld.map(({ correction, message }) => `${message} (${correction})`);
  const names = [...new Set(withheld.map(({ correction }) => correction))].join(",");
  const advice = `To opt in, annotate ${where} ${ACCEPT_CORRECTIONS}: "${names}"`;
  return `${heading}: ${listFirst(MAX_LISTED, messages)}. ${advice}`;
}
