import { z } from "zod";
import { DEFAULT_NAMESPACE, isName, isNamespace } from "../../model/admission/metadata.ts";
import { DELETION_POLICY, withAnnotation } from "../../model/annotations.ts";
import { withoutHold, withoutPause } from "../../model/cluster-api/cluster-hold.ts";
import { findKind } from "../../model/kind.ts";
import { groupOf, keyOf, type StoredObject } from "../../model/object.ts";
import { plannerFor } from "../auth/view.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { itemsOf, planAdmitted, planManifests } from "../plan.ts";
import { json } from "../responses.ts";
import type { Call, Operation, Routes } from "./route.ts";
import { badField, badRequest, notFound, parseOrRefuse } from "../status.ts";
import { quote } from "../../model/admission/wording.ts";

const plan: Operation<Call> = {
  role: "any",
  itemRole: "admin",
  parameters: ["scope"],
  async handle({ request, query, caller, controlPlane, kinds }) {
    const scope = query.get("scope") ?? "all";
    if (!["all", "objects", "offline"].includes(scope)) {
      throw badRequest(`scope must be "all", "objects" or "offline", not ${quote(scope)}`);
    }
    const items = itemsOf(await readBody(request, OBJECT_FORMATS));
    const planner = plannerFor(caller, controlPlane, kinds);
    const options = { objectsOnly: scope === "objects", offline: scope === "offline" };
    return json(await planManifests(planner, kinds, items, options));
  },
};

const item = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({
    name: z.string().refine(isName, "must be a valid name"),
    namespace: z.string().refine(isNamespace, "must be a valid namespace").optional(),
  }),
});

const list = z.strictObject({
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  items: z.array(item),
});
const deletionRequest = list.extend({ orphan: z.boolean().optional() });
const storedRequest = list.extend({
  items: z.array(item).max(100),
  resumed: z.boolean().optional(),
  unpaused: z.boolean().optional(),
});

/** `POST /plan/deletion`: what deleting some stored objects together would do in Azure. */
const planDeletion: Operation<Call> = {
  role: "any",
  itemRole: "admin",
  parameters: [],
  async handle(call) {
    const data = parseOrRefuse(deletionRequest, await readBody(call.request, OBJECT_FORMATS));
    const roots = (await readItems(call, data.items)).map((object) => {
      const orphans =
        data.orphan && findKind(call.kinds, keyOf(object))?.annotations?.[DELETION_POLICY];
      return orphans ? withAnnotation(object, DELETION_POLICY, "orphan") : object;
    });
    return json(await call.controlPlane.previewDeletion(roots));
  },
};

/** `POST /plan/stored`: what the next runs of some stored objects would do, which is their drift. */
const planStored: Operation<Call> = {
  role: "any",
  itemRole: "admin",
  parameters: [],
  async handle(call) {
    const data = parseOrRefuse(storedRequest, await readBody(call.request, OBJECT_FORMATS));
    const objects = (await readItems(call, data.items))
      .map((object) => (data.resumed ? withoutHold(object) : object))
      .map((object) => (data.unpaused ? withoutPause(object) : object));
    return json(
      await planAdmitted(plannerFor(call.caller, call.controlPlane, call.kinds), objects),
    );
  },
};

async function readItems(
  { caller, controlPlane, kinds }: Call,
  items: z.infer<typeof item>[],
): Promise<StoredObject[]> {
  const objects: StoredObject[] = [];
  for (const [index, { apiVersion, kind: kindName, metadata }] of items.entries()) {
    const group = groupOf(apiVersion);
    const kind = findKind(kinds, { group, kind: kindName });
    if (!kind) throw badField(["items", index, "kind"], `${quote(kindName)} is not served`);
    const namespace = kind.namespaced ? (metadata.namespace ?? DEFAULT_NAMESPACE) : "";
    caller.require("admin", namespace, "a plan");
    const { name } = metadata;
    const object = await controlPlane.get({ group, kind: kindName, namespace, name });
    if (!object) throw notFound(kind, name);
    objects.push(object);
  }
  return objects;
}

/** Slipway's own paths, which belong to no kind. */
export const SERVICE_ROUTES: Routes<Call> = {
  "/plan": { POST: plan },
  "/plan/deletion": { POST: planDeletion },
  "/plan/stored": { POST: planStored },
};
