import type { ControlPlane, PreviewOptions } from "../engine/control-plane.ts";
import { PlanError } from "../engine/previews/preview-error.ts";
import type { Kind } from "../model/kind.ts";
import { isJsonObject, type JsonObject } from "../model/json/merge-patch.ts";
import { maskCredentials } from "../model/mask-credentials.ts";
import {
  describeKey,
  keyOf,
  type Manifest,
  type ObjectKey,
  type StoredObject,
} from "../model/object.ts";
import type { Plan } from "../model/preview.ts";
import { formatProblem, type Problem } from "../model/problem.ts";
import { identify } from "../model/admission/identify.ts";
import { isName, isNamespace } from "../model/admission/metadata.ts";
import { revise } from "../model/admission/revise.ts";
import { badField, invalidList, StatusError, type StatusCause } from "./status.ts";
import { appliedTo } from "../model/admission/three-way.ts";

/** What a plan needs of the engine. The CLI supplies it too, to plan with no server. */
export type Planner = Pick<ControlPlane, "get" | "preview">;

interface Applied {
  object?: StoredObject;
  problems: Problem[];
  warnings: string[];
}

/** What applying these manifests would do. A refusal is a StatusError, with paths under `items`. */
export async function planManifests(
  planner: Planner,
  kinds: readonly Kind[],
  items: unknown[],
  options?: PreviewOptions,
): Promise<Plan> {
  const applied: Applied[] = [];
  for (const item of items) applied.push(await dryRunApply(planner, kinds, item));
  const names = applied.map(({ object }) => object && describeKey(keyOf(object)));
  const problems = applied.flatMap(({ problems: ofItem }, index) => {
    const isRepeat = names[index] && names.indexOf(names[index]) < index;
    const all = isRepeat ? [{ path: [], message: `${names[index]} is listed twice` }] : ofItem;
    return all.map(({ path, message }) => ({ path: ["items", index, ...path], message }));
  });
  if (problems.length > 0) throw invalidList(maskCredentials(problems));

  const objects = applied.flatMap(({ object }) => object ?? []);
  const warnings = applied.flatMap((each) => each.warnings);
  return planAdmitted(planner, objects, { ...options, warnings });
}

/** What the next runs would do if these objects were stored, as they may be already. */
export async function planAdmitted(
  planner: Planner,
  objects: StoredObject[],
  { warnings: earlier = [], ...options }: PreviewOptions & { warnings?: string[] } = {},
): Promise<Plan> {
  try {
    const plan = await planner.preview(objects, options);
    const inWaves = plan.waves?.flatMap(({ waves }) => waves.flatMap(({ clusters }) => clusters));
    await requireNamespaceAccess(planner, [...(plan.clusters ?? []), ...(inWaves ?? [])]);
    const warnings = new Set([...earlier, ...plan.warnings]);
    return maskCredentials({ ...plan, warnings: [...warnings] });
  } catch (error) {
    if (!(error instanceof PlanError)) throw error;
    const keys = error.failures.map(({ key }) => key);
    await requireNamespaceAccess(planner, keys);
    const causes = error.failures.map(({ message }): StatusCause => ({
      reason: "FieldValueInvalid",
      field: "",
      message,
    }));
    throw new StatusError("FailedDependency", maskCredentials(error.message), {
      causes: maskCredentials(causes),
    });
  }
}

/** A class can serve other namespaces. The planner refuses a read outside the caller's. */
async function requireNamespaceAccess(
  planner: Planner,
  reached: { namespace: string }[],
): Promise<void> {
  for (const namespace of new Set(reached.map((each) => each.namespace))) {
    await planner.get({ group: "", kind: "ConfigMap", namespace, name: "any" });
  }
}

/** The objects in a request's body, which is a List or just one. */
export function itemsOf(body: JsonObject): unknown[] {
  if (!("items" in body)) return [body];
  if (!Array.isArray(body["items"])) throw badField(["items"], "must be a list of objects");
  return body["items"];
}

async function dryRunApply(
  planner: Planner,
  kinds: readonly Kind[],
  item: unknown,
): Promise<Applied> {
  const key = keyIn(kinds, item);
  const live = key && (await planner.get(key));
  const document = live ? appliedTo(kinds, item as Manifest, live) : item;
  // No Azure resource can be claimed under a made-up uid.
  const origin = { uid: `planned ${key && describeKey(key)}`, creationTimestamp: "" };
  const revised = revise(kinds, document, live, origin);
  if (!revised.ok) return { problems: revised.problems, warnings: [] };

  const { next, warnings } = revised;
  const name = describeKey(keyOf(next));
  return {
    object: next,
    problems: [],
    warnings: warnings.map((warning) => `${name}: ${formatProblem(warning)}`),
  };
}

/** The key of a document that has not been admitted, if it has a valid key. */
function keyIn(kinds: readonly Kind[], item: unknown): ObjectKey | undefined {
  if (!isJsonObject(item) || !isJsonObject(item["metadata"])) return undefined;
  const { kind } = identify(kinds, item);
  const { name } = item["metadata"];
  const namespace = item["metadata"]["namespace"] || "default";
  if (!kind || typeof name !== "string" || typeof namespace !== "string") return undefined;
  if (!isName(name) || !isNamespace(namespace)) return undefined;
  return { group: kind.group, kind: kind.kind, name, namespace: kind.namespaced ? namespace : "" };
}
