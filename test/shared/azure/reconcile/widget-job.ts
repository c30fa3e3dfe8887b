import { ArmSession, type ArmRequest } from "../../../../shared/azure/client/arm-session.ts";
import type { ArmBody } from "../../../../shared/azure/client/arm.ts";
import { deletionPhases } from "../../../../shared/azure/reconcile/deletion/phases.ts";
import { refresh } from "../../../../shared/azure/reconcile/ledger/follow-plan.ts";
import { newLedger } from "../../../../shared/azure/reconcile/ledger/ledger.ts";
import { reconcilePhases } from "../../../../shared/azure/reconcile/phases.ts";
import { idIn, type PlannedResource } from "../../../../shared/azure/reconcile/plan.ts";
import { previewPlan } from "../../../../shared/azure/reconcile/preview/job.ts";
import { resourceConditions } from "../../../../shared/azure/reconcile/status/conditions.ts";
import { TypeList } from "../../../../shared/azure/reconcile/type-list.ts";
import type { ResourceType } from "../../../../shared/azure/types/resource-type.ts";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";

// A job with no network in it, for types that Azure does not have.

export const ORIGIN = "http://127.0.0.1";
const GROUP = "/subscriptions/s/resourceGroups/g";
const ownerTag = { name: "owner", value: "demo" };
const timing = { poll: 5000, call: MINUTE, settle: MINUTE, retryMin: 5000, retryMax: MINUTE };

export const crate: ResourceType = {
  name: "Example.Widgets/crates",
  label: "crate",
  apiVersion: "2030-01-01",
  phase: "crates",
};

export const widget: ResourceType = {
  name: "Example.Widgets/widgets",
  label: "widget",
  apiVersion: "2030-01-01",
  phase: "widgets",
  comparison: { recased: ["properties.size", "*.id"], reordered: ["zones"] },
  secret: ["properties.login.password", "properties.bootData"],
  writeOnly: ["properties.bootData"],
};

export const gadget: ResourceType = {
  ...widget,
  name: "Example.Widgets/gadgets",
  label: "gadget",
  updateWith: "PATCH",
};

export function planned(type: ResourceType, body: ArmBody = {}, rest = {}): PlannedResource {
  const desired = { tags: { owner: "demo" }, ...body };
  return { type, id: idIn(GROUP, type, "a"), prerequisites: [], desired, ...rest };
}

/** The real phases and ARM session, over a provider that stores what it is sent. */
export class WidgetJob {
  readonly clock = new VirtualClock();
  readonly azure = new Map<string, ArmBody>();
  readonly writes: ArmRequest[] = [];
  readonly events: { reason: string; message: string }[] = [];
  /** Every checkpoint that was saved, as JSON. */
  readonly saved: string[] = [];
  /** Answers a request in place of the provider. */
  answer: (request: ArmRequest) => object | undefined = () => undefined;
  private checkpoint = { widgets: newLedger() };
  private readonly claims = new Map();
  private readonly object = { metadata: { name: "demo", uid: "uid", generation: 1 } };
  private readonly source = {
    noun: "workshop",
    types: new TypeList([crate, widget, gadget]),
    ledgerOf: ({ widgets }) => widgets,
    permit: async () => {},
    orphans: () => false,
    connect: async () => this.connect(),
    plan: async () => ({ ownerTag, resources: this.resources }),
  };

  constructor(public resources: PlannedResource[]) {}

  /** A full run, and the follow-ups that are due in the next ten minutes. */
  async run(phases = reconcilePhases(this.source)) {
    refresh(this.checkpoint.widgets);
    for (const end = this.clock.now() + 10 * MINUTE; this.clock.now() < end;) {
      for (const phase of phases) {
        if ((phase.dueAt(this.checkpoint) ?? Infinity) > this.clock.now()) continue;
        await phase.run(this.context());
        this.saved.push(JSON.stringify(this.checkpoint));
        this.checkpoint = JSON.parse(this.saved.at(-1)!);
      }
      this.clock.advance(timing.poll);
    }
  }

  delete() {
    return this.run(deletionPhases(this.source));
  }

  async preview() {
    return previewPlan(this.source, this.context(), await this.source.plan(), this.connect());
  }

  get ready() {
    return resourceConditions(this.source, { ...this.context(), failedPhases: {} })[0];
  }

  private context() {
    const claims = {
      get: async ({ id }) => this.claims.get(id),
      release: async ({ id }) => this.claims.delete(id),
      acquire: async (claim) => {
        this.claims.set(claim.id, claim);
        return { granted: true, inherited: [] };
      },
    };
    return {
      object: { apiVersion: "example.com/v1", kind: "Workshop", ...this.object },
      checkpoint: this.checkpoint,
      run: { id: "run", trigger: "Change" },
      services: { claims },
      clock: this.clock,
      timing,
      saveCheckpoint: async () => this.saved.push(JSON.stringify(this.checkpoint)),
      record: (event) => this.events.push(event),
    };
  }

  private connect() {
    return new ArmSession({
      transport: async (request) => {
        if (request.method !== "GET") this.writes.push(request);
        return { status: 200, headers: {}, ...(this.answer(request) ?? this.serve(request)) };
      },
      origin: ORIGIN,
      gate: { pass: async () => {} },
      budget: { grantRepair: () => true, admit: () => true, note: () => {} },
      clock: this.clock,
      timing,
      signal: new AbortController().signal,
    });
  }

  private serve({ method, url, body }: ArmRequest) {
    const id = new URL(url).pathname;
    const found = this.azure.get(id);
    if (method === "POST") return {};
    if (method === "DELETE") return { status: this.azure.delete(id) ? 200 : 204 };
    if (method === "GET") {
      return found ? { body: found } : { status: 404, body: { error: { code: "NotFound" } } };
    }
    const next = structuredClone(method === "PATCH" ? mergePatch(found, body) : body);
    delete next.properties?.bootData;
    this.azure.set(id, next);
    return { status: found ? 200 : 201, body: next };
  }
}
