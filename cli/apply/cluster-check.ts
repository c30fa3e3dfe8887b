import { MAX_BODY_BYTES } from "../../shared/model/admission/limits.ts";
import { MACHINES } from "../../shared/model/cluster-api/enrolment.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import type { Plan } from "../../shared/model/preview.ts";
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { describeBlocker, itemsFor, locateRefusal } from "../plan/items.ts";
import { isClassOrTemplate, type Draft } from "./drafts.ts";
import type { StandaloneEdit } from "./standalone.ts";

/** A little longer than the server's limit on a plan. */
const TIMEOUT = 120_000;
/** 400: a first-release server. 403: the class serves other namespaces. 413: too many objects. */
const CANNOT_CHECK = new Set([400, 403, 413]);

interface Check {
  drafts: Draft[];
  edits: StandaloneEdit[];
  warn(message: string): void;
}

/** Throws if the objects would break a cluster that has machines or a class, as a plan would show. */
export async function checkClusters(client: Pick<Client, "plan">, check: Check): Promise<void> {
  const editsClass = check.drafts.some(({ address }) => isClassOrTemplate(address));
  if (!editsClass && !check.drafts.some((draft) => hasTopology(draft) || concernsMachines(draft)))
    return;

  const drafts = fitInOnePlan(check.drafts)
    ? check.drafts
    : check.drafts.filter(({ address }) => address.kind.group.endsWith("cluster.x-k8s.io"));
  const unchecked = (why: string): void =>
    check.warn(`the effect on clusters was not checked: ${why}`);
  if (!fitInOnePlan(drafts)) return unchecked("the objects are too large for one plan");
  const list = { apiVersion: "v1", kind: "List", items: itemsFor(drafts, check.edits) };

  let plan: Plan;
  try {
    plan = await client.plan(list, { timeout: TIMEOUT, scope: "objects" });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (CANNOT_CHECK.has(error.code)) return unchecked(error.message);
    throw locateRefusal(drafts, error.message, error.causes);
  }
  if (!editsClass || !changesNetwork(plan)) return;

  try {
    plan = await client.plan(list, { timeout: TIMEOUT });
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // A class must stay editable while Azure is unreachable or one cluster's identity is broken.
    return check.warn(`the effect in Azure was not checked: ${error.message}`);
  }
  const blocker = describeBlocker(plan);
  if (blocker) throw new CliError(`${blocker}. Nothing was stored.`);
}

function hasTopology({ address, manifest }: Draft): boolean {
  const topology = valueAt(manifest, "spec.topology") ?? valueAt(manifest, "spec.managed");
  return address.kind.kind === "Cluster" && topology !== undefined;
}

/** Whether such an object is refused depends on its Cluster, which may be among the files. */
function concernsMachines({ address, manifest }: Draft): boolean {
  return (
    address.kind.needsEnrolment === true || manifest.metadata.annotations?.[MACHINES] === "true"
  );
}

function fitInOnePlan(drafts: Draft[]): boolean {
  return Buffer.byteLength(JSON.stringify(drafts.map(({ manifest }) => manifest))) < MAX_BODY_BYTES;
}

function changesNetwork({ objects = [] }: Plan): boolean {
  return objects.some(({ kind, action }) => kind === "AzureCluster" && action === "change");
}
