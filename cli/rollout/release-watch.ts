import type { StoredObject } from "../../shared/model/object.ts";
import { ARGO_GROUP } from "../../shared/jobs/rollout/target.ts";
import { labelOf } from "../apply/drafts.ts";
import type { Followed } from "../apply/follow.ts";
import { kindOf } from "../apply/standalone.ts";
import type { Address, Client } from "../client/client.ts";
import { CliError } from "../errors.ts";
import { headlineOf } from "../render/release.ts";
import { phaseOf, runNamesOf } from "./state.ts";

/** A Rollout with its current AnalysisRuns. */
export interface Release {
  object: StoredObject;
  runs: StoredObject[];
}

/** Follows one Rollout, by its uid, until it is Healthy or Degraded. */
export class ReleaseWatch implements Followed, Release {
  readonly stale = false;
  runs: StoredObject[] = [];
  private hasPolled = false;

  constructor(
    private readonly client: Pick<Client, "get" | "find">,
    private readonly address: Address,
    public object: StoredObject,
  ) {}

  get done(): boolean {
    const phase = phaseOf(this.object);
    return this.hasPolled && !this.failed && (phase === "Healthy" || phase === "Degraded");
  }

  get failed(): boolean {
    return this.object.metadata.deletionTimestamp !== undefined;
  }

  async poll(): Promise<void> {
    const { client, address } = this;
    const object = await client.get(address);
    if (object.metadata.uid !== this.object.metadata.uid) {
      throw new CliError(`${labelOf(address)} was deleted, and another has taken its name`);
    }
    const kind = kindOf({ group: ARGO_GROUP, kind: "AnalysisRun" });
    const run = { kind, namespace: address.namespace };
    const runs = await Promise.all(runNamesOf(object).map((name) => client.find({ ...run, name })));
    this.object = object;
    this.runs = runs.filter((found) => found !== undefined);
    this.hasPolled = true;
  }

  explain(): string {
    const label = labelOf(this.address);
    return this.failed ? `${label} is being deleted` : `${label}: ${headlineOf(this.object)}`;
  }
}
