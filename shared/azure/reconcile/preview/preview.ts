import { provisioningState, type Arm, type ArmBody } from "../../client/arm.ts";
import { groupNameOf, nameOf } from "../../client/resource-id.ts";
import { describeKey } from "../../../model/object.ts";
import type { Preview, PreviewedResource } from "../../../model/preview.ts";
import type { ClaimStore } from "../../../store/claim-store.ts";
import { withProperties } from "../diff/body.ts";
import { childListsOf } from "../children.ts";
import { describeWithheld, needsNewPlan, noteAdoption } from "../diff/corrections.ts";
import { decide, isBusy } from "../decide.ts";
import { describeDifferences } from "../diff/difference.ts";
import { ignoredFieldsOf, ignoredRangesOf } from "../../network/ignored-fields.ts";
import { describeEntry, entryOf, followPlan, type Entry, type Ledger } from "../ledger/ledger.ts";
import type { NetworkPlan, PlannedResource } from "../plan.ts";
import { inTypeOrder, readNetwork, type Readings } from "./read.ts";
import { servingAddress } from "../../network/serving-address.ts";
import { typeNamed } from "../../types/index.ts";

export interface PreviewInput {
  plan: NetworkPlan;
  /** What earlier runs left. It is not changed. */
  ledger: Ledger;
  uid: string;
  arm: Pick<Arm, "get">;
  claims: Pick<ClaimStore, "get">;
  /** `arm` knows of nothing, so what must exist already is taken to. */
  offline?: boolean;
}

export interface NetworkPreview extends Preview {
  /** Worth a warning in a plan, but not drift. */
  notes: string[];
  /** By lowercased id: the parts that would become ours with each adopted resource. */
  adoptedParts: Record<string, string[]>;
}

/** What the phases would do, from the same plan and the same decisions, with reads alone. */
export async function previewNetwork(input: PreviewInput): Promise<NetworkPreview> {
  const ledger = structuredClone(input.ledger);
  followPlan(ledger, input.plan, input.uid);
  const readings = await readNetwork(ledger, input.arm);
  const plan = noteAdoptions(input.plan, ledger, readings) && input.plan.replan?.(ledger);
  if (!plan) return new Rehearsal(input, ledger, readings).play();

  followPlan(ledger, plan, input.uid);
  return new Rehearsal({ ...input, plan }, ledger, await readNetwork(ledger, input.arm)).play();
}

/** True if the plan has a part that one of the adopted resources must not get. */
function noteAdoptions(plan: NetworkPlan, ledger: Ledger, readings: Readings): boolean {
  let isOutdated = false;
  for (const resource of plan.resources) {
    const entry = entryOf(ledger, resource.id);
    const actual = entry && readings.get(entry);
    if (!actual || entry.made || entry.standing !== "ours") continue;
    entry.parts = [
      ...new Set([...entry.parts, ...noteAdoption(ledger, { entry, resource }, actual)]),
    ];
    isOutdated ||= needsNewPlan(entry, resource);
  }
  return isOutdated;
}

class Rehearsal {
  private readonly preview: NetworkPreview = {
    resources: [],
    warnings: [],
    notes: [],
    adoptedParts: {},
  };
  /** What could not be put right, and so holds up all that needs it. */
  private readonly stuck = new Set<Entry | undefined>();
  /** The lowercased ids of what would be deleted. */
  private readonly going = new Set<string>();

  constructor(
    private readonly input: PreviewInput,
    private readonly ledger: Ledger,
    private readonly readings: Readings,
  ) {}

  async play(): Promise<NetworkPreview> {
    const { plan } = this.input;
    const resources = new Map(plan.resources.map((each) => [entryOf(this.ledger, each.id), each]));
    const entries = inTypeOrder([...this.readings.keys()]);
    const retired = entries.filter((entry) => !resources.has(entry)).toReversed();
    for (const entry of retired) await this.remove(entry);
    const removals = this.preview.resources.splice(0);
    for (const entry of entries) {
      const resource = resources.get(entry);
      if (resource) await this.converge(entry, resource);
    }
    this.preview.resources.push(...removals);
    const { corrections, defaults } = describeWithheld(plan.withheld);
    if (corrections) this.preview.warnings.push(corrections);
    if (defaults) this.preview.notes.push(defaults);
    return this.preview;
  }

  private async remove(entry: Entry): Promise<void> {
    const claim = await this.input.claims.get({ id: entry.id });
    const isOurs = claim?.holder.uid === this.input.uid && entry.standing === "ours";
    if (!isOurs || !this.readings.get(entry)) return;
    this.going.add(entry.id.toLowerCase());
    this.list(entry, { action: "delete" });
  }

  private async converge(entry: Entry, resource: PlannedResource): Promise<void> {
    if (entry.prerequisites.some((id) => this.stuck.has(entryOf(this.ledger, id)))) {
      this.stuck.add(entry);
      return;
    }
    const claim = await this.input.claims.get({ id: entry.id });
    const mayShare = entry.standing === "foreign" && resource.type.shareable;
    if (claim && claim.holder.uid !== this.input.uid && !mayShare) {
      return this.block(entry, `it is claimed by ${describeKey(claim.holder.key)}`);
    }
    if (!entry.made) {
      entry.addressed = false;
      if (entry.parts.length > 0) this.preview.adoptedParts[entry.id.toLowerCase()] = entry.parts;
    }

    const actual = this.onceSettled(entry);
    const decision = decide(this.ledger, entry, resource, actual);
    entry.facts = await servingAddress(this.input, resource, actual);
    const caveat = actual && resource.type.caveat?.(actual);
    if (caveat) this.warn(entry, caveat.message);
    switch (decision.action) {
      case "create":
        return this.list(entry, { action: "create", body: decision.body });
      case "use":
        if (decision.lacks.length === 0) {
          this.warnOfOtherOwner(entry, actual);
          this.warnOfIgnoredFields(entry, resource, actual);
          return this.list(entry, { action: "leave", reason: "it is not this cluster's" });
        }
        return this.block(
          entry,
          `it is not this cluster's, and has ${describeDifferences(decision.lacks)}`,
        );
      case "missing":
        return this.input.offline
          ? this.list(entry, { action: "leave", reason: "it must exist already" })
          : this.block(entry, "it does not exist, and is not Slipway's to make");
      case "discard":
        this.warn(entry, "it cannot be repaired, so it would be deleted and made again");
        return this.list(entry, { action: "change", changes: decision.changes });
      case "wait":
        return this.block(entry, `Azure reports it as ${decision.state}`);
      case "update":
      case "keep":
        if (decision.unfixable.length > 0) {
          this.warn(entry, `it has ${describeDifferences(decision.unfixable)}, and is left so`);
        }
        if (decision.action === "keep") return;
        return this.list(entry, { action: "change", changes: decision.changes });
    }
  }

  /** The resource as a phase would find it: done with any write, and rid of children that go. */
  private onceSettled(entry: Entry): ArmBody | undefined {
    const actual = this.readings.get(entry);
    if (!actual || provisioningState(actual) === "Deleting") return undefined;
    const stays = (item: ArmBody): boolean => !this.going.has(item.id?.toLowerCase() ?? "");
    const children = childListsOf(entry.type).flatMap((path) => {
      const field = path.replace("properties.", "");
      const list = actual.properties?.[field];
      return Array.isArray(list) ? [[field, list.filter(stays)] as const] : [];
    });
    const state = isBusy(actual) ? { provisioningState: "Succeeded" } : {};
    return withProperties(actual, { ...Object.fromEntries(children), ...state });
  }

  /** In a takeover, a wrong cluster name would otherwise give an empty plan that adopts nothing. */
  private warnOfOtherOwner(entry: Entry, actual: ArmBody | undefined): void {
    const { name, value, prefix } = this.input.plan.ownerTag;
    const tags = Object.entries(actual?.tags ?? {});
    const [other] =
      tags.find((tag) => prefix && tag[0].startsWith(prefix) && tag[1] === value) ?? [];
    if (!other || entry.external || !typeNamed(entry.type).shareable) return;
    const [theirs, ours] = [other, name].map((tag) => tag.slice(prefix?.length));
    this.warn(entry, `it is tagged for cluster "${theirs}", so "${ours}" would only use it`);
  }

  private warnOfIgnoredFields(entry: Entry, resource: PlannedResource, actual?: ArmBody): void {
    for (const ignored of [ignoredRangesOf(resource, actual), ignoredFieldsOf(resource, actual)]) {
      if (ignored) this.preview.notes.push(`${describeEntry(entry)}: it ${ignored}`);
    }
  }

  private block(entry: Entry, reason: string): void {
    this.stuck.add(entry);
    this.list(entry, { action: "leave", reason, blocks: true });
    this.warn(entry, `${reason}, so the network would not become ready`);
  }

  private warn(entry: Entry, text: string): void {
    this.preview.warnings.push(`${describeEntry(entry)}: ${text}`);
  }

  private list(
    { type, id }: Entry,
    {
      action,
      ...details
    }: Pick<PreviewedResource, "action" | "body" | "changes" | "reason" | "blocks">,
  ): void {
    const place = { type, name: nameOf(id), resourceGroup: groupNameOf(id), id };
    this.preview.resources.push({ action, ...place, ...details });
  }
}
