import type { ArmBody } from "../../client/arm.ts";
import type { ListOf } from "../../../model/annotations.ts";
import { describeEntry, entryOf, type Entry, type Ledger } from "../ledger/ledger.ts";
import { partsOf } from "./parts.ts";
import type { PlannedResource } from "../plan.ts";
import { ADOPTED, CURRENT_REVISION, FIRST_RELEASE } from "../ledger/revisions.ts";

// A better plan must not change a live network unasked. Each ledger entry has the revision of the
// plan that its resource was built to, and each correction has the revision that introduced it. An
// older resource gets the correction only once the user accepts it.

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
};

export type Correction = keyof typeof CORRECTIONS;

export const CORRECTION_NAMES: ListOf = {
  item: new RegExp(`^(${Object.keys(CORRECTIONS).join("|")})$`),
  expected: `any of ${Object.keys(CORRECTIONS).join(", ")}`,
};

/** A part that a correction puts in a resource. */
export interface CorrectedPart {
  correction: Correction;
  part: string;
  /** The part that it takes the place of. A resource without that part needs no correction. */
  replaces?: string;
  /** Only an adopted resource can need this correction. */
  adoptedOnly?: boolean;
  /** Whether an adopted resource already has it. Default: it has a part of that name. */
  isIn?(actual: ArmBody): boolean;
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
  private readonly provisional = new Map<string, CorrectedPart[]>();

  constructor(
    readonly ledger: Ledger,
    private readonly accepted: ReadonlySet<string>,
  ) {}

  allows(id: string, corrected: CorrectedPart): boolean {
    const { correction, change } = corrected;
    if (this.accepted.has(correction)) return true;
    const entry = entryOf(this.ledger, id);
    if (entry && isWithheld(entry, corrected)) {
      this.withheld.push({ correction, message: `${describeEntry(entry)} would ${change}` });
      return false;
    }
    this.provisional.set(id, [...this.allowedIn(id), corrected]);
    return true;
  }

  /** The parts that were let in, and must be reconsidered if the resource turns out to exist. */
  allowedIn(id: string): CorrectedPart[] {
    return this.provisional.get(id) ?? [];
  }
}

export function revisionOf({ revision, made, agreed }: Entry): number {
  return revision ?? (made || agreed !== undefined ? FIRST_RELEASE : CURRENT_REVISION);
}

/** A part that we have put in, or found at adoption, stays whether or not the annotation does. */
function isWithheld(entry: Entry, corrected: CorrectedPart): boolean {
  const { correction, part, replaces, adoptedOnly } = corrected;
  if (adoptedOnly && revisionOf(entry) !== ADOPTED) return false;
  if (revisionOf(entry) >= CORRECTIONS[correction] || mayHave(entry, part)) return false;
  return replaces === undefined || entry.parts.includes(replaces);
}

function mayHave({ parts, unwritten, operation, unanswered }: Entry, part: string): boolean {
  const isWriting = operation !== undefined || unanswered !== undefined;
  return parts.includes(part) && (isWriting || !unwritten?.includes(part));
}

/** Call it before an update's parts are claimed, so that one which Azure refuses can be taken back. */
export function noteUnwritten(entry: Entry, parts: string[]): void {
  if (revisionOf(entry) >= CURRENT_REVISION) return;
  const known = new Set(entry.parts);
  entry.unwritten = [...(entry.unwritten ?? []), ...parts.filter((part) => !known.has(part))];
}

/** A part counts as written from the first reading that shows it. */
export function noteWritten(entry: Entry, { type }: PlannedResource, actual: ArmBody): void {
  if (!entry.unwritten) return;
  const present = new Set(partsOf(type, actual));
  entry.unwritten = entry.unwritten.filter((part) => !present.has(part));
}

/** Whether the plan was made before the resource was adopted, and has a part that it must not get. */
export function needsNewPlan(entry: Entry, { corrected = [] }: PlannedResource): boolean {
  return corrected.some((each) => isWithheld(entry, each));
}

/** A resource that is made again after drift keeps its revision, and so comes back as it was. */
export function noteCreation(entry: Entry): void {
  if (entry.claimed !== "owner" || entry.agreed === undefined) entry.revision = CURRENT_REVISION;
}

/** Notes that an existing resource becomes ours. Returns the parts of it that become ours too. */
export function noteAdoption(
  ledger: Ledger,
  { entry, resource }: { entry: Entry; resource: PlannedResource },
  actual: ArmBody,
): string[] {
  const { type, corrected = [], inherited = [] } = resource;
  // Whoever tags a resource that we refused as incomplete asks us to complete it.
  const wasRefused = entry.claimed === "user" && entry.agreed === undefined;
  entry.revision = wasRefused ? CURRENT_REVISION : ADOPTED;

  const present = new Set(partsOf(type, actual));
  // A part that went missing while the network was being observed is drift.
  const observed = ledger.observedParts?.[entry.id.toLowerCase()] ?? [];
  const parts = new Set(inherited);
  for (const each of corrected) {
    const isFound = each.isIn?.(actual) ?? present.has(each.part);
    if (isFound || observed.includes(each.part)) parts.add(each.part);
    else parts.delete(each.part);
    if (each.replaces && present.has(each.replaces)) parts.add(each.replaces);
  }
  return [...parts];
}

const MAX_LISTED = 10;

/**
 * What is withheld, and how to accept it. Corrections are a difference from the spec. Defaults that
 * an adopted network does without are not.
 */
export function describeWithheld(withheld: Withheld[] = []): {
  corrections: string | undefined;
  defaults: string | undefined;
} {
  const isDefault = ({ correction }: Withheld): boolean => correction === "defaults";
  return {
    corrections: describe(
      withheld.filter((each) => !isDefault(each)),
      "a live network is not corrected unasked",
    ),
    defaults: describe(withheld.filter(isDefault), "what is adopted gets no defaults unasked"),
  };
}

function describe(withheld: Withheld[], heading: string): string | undefined {
  if (withheld.length === 0) return undefined;
  const listed = withheld
    .slice(0, MAX_LISTED)
    .map(({ correction, message }) => `${message} (${correction})`);
  if (withheld.length > MAX_LISTED) listed.push(`and ${withheld.length - MAX_LISTED} more`);
  const names = [...new Set(withheld.map(({ correction }) => correction))].join(",");
  const advice = `To opt in, annotate the AzureCluster or its Cluster ${ACCEPT_CORRECTIONS}: "${names}"`;
  return `${heading}: ${listed.join("; ")}. ${advice}`;
}
