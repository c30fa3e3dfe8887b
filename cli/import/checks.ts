import { OBSERVE_ONLY } from "../../shared/model/annotations.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { MACHINES } from "../../shared/model/cluster-api/enrolment.ts";
import type { Check } from "../../shared/model/doctor-check.ts";
import { isObservedKind } from "../../shared/model/import/copy.ts";
import { mergePatch } from "../../shared/model/json/merge-patch.ts";
import { keyOf, type ObjectKey } from "../../shared/model/object.ts";
import { isWrite, type Plan } from "../../shared/model/preview.ts";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { ApiError } from "../client/transport.ts";
import type { Api } from "./api.ts";
import type { Originals } from "./originals.ts";
import { Refusal } from "./sides.ts";

/** It outlasts the server's own limits on a plan and on doctor. */
const SLOW = { timeout: 5 * MINUTE };

/** What Slipway would do for a stored cluster, were it active with machines on. */
export async function planOnceActive(slipway: Api, { stored }: Originals): Promise<Plan> {
  const copies = await Promise.all(
    stored.filter(isObservedKind).map((each) => slipway.find(keyOf(each))),
  );
  const items = copies.flatMap((copy) => {
    if (!copy) return [];
    const annotations = { [OBSERVE_ONLY]: "false", ...(isCluster(copy) && { [MACHINES]: "true" }) };
    return mergePatch(copy, { status: null, metadata: { annotations, managedFields: null } });
  });
  try {
    return (await slipway.send("POST", "/plan", { apiVersion: "v1", kind: "List", items }, SLOW))
      .body as Plan;
  } catch (error) {
    if (!(error instanceof ApiError && [422, 424].includes(error.code))) throw error;
    throw new Refusal(
      error.causes.length > 1 ? error.causes.map(({ message }) => message) : [error.message],
    );
  }
}

/** Why Slipway may not act for a stored cluster: machines are off, or its identity lacks rights. */
export async function missingRights(
  slipway: Api,
  { namespace, name }: ObjectKey,
): Promise<string[]> {
  const { body } = await slipway.send(
    "POST",
    "/doctor",
    { cluster: { namespace, name }, machines: true },
    SLOW,
  );
  return (body as { checks: Check[] }).checks
    .filter(({ result }) => result === "failed")
    .map(({ name: subject, message, fix = "" }) => `${subject}: ${message}. ${fix}`);
}

/** Why a take-over with this plan would not be the quiet one that it promises. */
export function objectionsTo(plan: Plan, { allowsChanges }: { allowsChanges: boolean }): string[] {
  const { resources, replacements = [], blockers = [], upgrades = [] } = plan;
  const some = (names: string[]): string => firstFew(names, 3).join(", ");
  // A roll that is held back now would start later, with no one having asked for it.
  const outdated = replacements.flatMap(({ rolls }) => rolls).flatMap(({ machines }) => machines);
  const writes = resources.filter(isWrite);
  const machines = writes.filter(({ action, vm, pool }) => action === "delete" && (vm ?? pool));
  const objections = [
    ...blockers.map(({ message }) => message),
    ...resources.flatMap(({ blocks, name, reason }) => (blocks ? `${name}: ${reason}` : [])),
  ];
  if (outdated.length > 0) {
    const named = outdated.map(({ name, because }) => `${name} (${because.join(", ")})`);
    objections.push(
      `Slipway would replace ${some(named)}; let the source bring them up to date first`,
    );
  } else if (machines.length > 0 || upgrades.length > 0) {
    const named = [...machines, ...upgrades.flatMap(({ steps }) => steps)].map(({ name }) => name);
    objections.push(`Slipway would delete or upgrade ${some(named)}; let the source do that first`);
  } else if (writes.length > 0 && !allowsChanges) {
    const named = writes.map(({ action, name }) => `${action} ${name}`);
    objections.push(
      `Slipway would write to Azure (${some(named)}); correct the source, or pass --allow-changes`,
    );
  }
  return objections;
}
