import { z } from "zod";
import { DEFAULT_NAMESPACE, isName, isNamespace } from "../../model/admission/metadata.ts";
import { DELETION_POLICY, withAnnotation } from "../../model/annotations.ts";
import { findKind } from "../../model/kind.ts";
import { groupOf, type StoredObject } from "../../model/object.ts";
import { plannerFor } from "../auth/view.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { itemsOf, planManifests } from "../plan.ts";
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

const deletionRequest = z.strictObject({
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  items: z.array(item),
  orphan: z.boolean().optional(),
});

/** `POST /plan/deletion`: what deleting some stored objects together would do in Azure. */
const planDeletion: Operation<Call> = {
  role: "any",
  itemRole: "admin",
  parameters: [],
  async handle({ request, caller, controlPlane, kinds }) {
    const data = parseOrRefuse(deletionRequest, await readBody(request, OBJECT_FORMATS));
    const roots: StoredObject[] = [];
    for (const [index, { apiVersion, kind: kindName, metadata }] of data.items.entries()) {
      const group = groupOf(apiVersion);
      const kind = findKind(kinds, { group, kind: kindName });
      if (!kind) throw badField(["items", index, "kind"], `${quote(kindName)} is not served`);
      const namespace = kind.namespaced ? (metadata.namespace ?? DEFAULT_NAMESPACE) : "";
      caller.require("admin", namespace, "a plan");
      const { name } = metadata;
      const object = await controlPlane.get({ group, kind: kindName, namespace, name });
      if (!object) throw notFound(kind, name);
      const orphans = data.orphan && kind.annotations?.[DELETION_POLICY];
      roots.push(orphans ? withAnnotation(object, DELETION_POLICY, "orphan") : object);
    }
    return json(await controlPlane.previewDeletion(roots));
  },
};

/** Slipway's own paths, which belong to no kind. */
export const SERVICE_ROUTES: Routes<Call> = {
  "/plan": { POST: plan },
  "/plan/deletion": { POST: planDeletion },
};
