import { namespaceKind } from "../../model/core-kinds.ts";
import type { Kind } from "../../model/kind.ts";
import { actionRoutes } from "./actions.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { DELETE_PARAMETERS, readDeleteOptions } from "../bodies/delete-options.ts";
import { requireEmptyNamespace } from "../empty-namespace.ts";
import { updateOptionsOf } from "../field-manager.ts";
import { writeOptionsOf } from "../query.ts";
import { json, writeResponse } from "../responses.ts";
import type { Operation, Routes } from "./route.ts";
import { accepted, notFound } from "../status.ts";
import { patchOperation, subresourceRoutes } from "./subresources.ts";
import { keyOfTarget } from "../target.ts";

/** A POST creates the object in its body, and a PUT replaces the stored object with it. */
function wholeObjectWrite(verb: "create" | "replace", status: number): Operation {
  return {
    role: "admin",
    parameters: ["dryRun"],
    async handle(call) {
      const { writes, target, request } = call;
      const document = await readBody(request, OBJECT_FORMATS);
      return writeResponse(await writes[verb](target, document, updateOptionsOf(call)), status);
    },
  };
}

const patch = patchOperation({
  edit: async ({ writes, target }, edit, options) =>
    writeResponse(await writes.edit(target, edit, options)),
  async apply({ writes, target }, manifest, options) {
    const { isNew, ...written } = await writes.apply(target, manifest, options);
    return writeResponse(written, isNew ? 201 : 200);
  },
});

const remove: Operation = {
  role: "admin",
  parameters: DELETE_PARAMETERS,
  async handle(call) {
    const { writes, target, request, query } = call;
    const { preconditions, dryRun, warnings } = await readDeleteOptions(request, query);
    const key = keyOfTarget(target);
    const isNamespace = key.group === namespaceKind.group && key.kind === namespaceKind.kind;
    if (isNamespace) await requireEmptyNamespace(call, key.name);
    const object = await writes.delete(target, preconditions, { dryRun });
    return writeResponse({ object, warnings });
  },
};

const reconcile: Operation = {
  role: "operator",
  parameters: ["dryRun"],
  async handle({ controlPlane, target, query }) {
    const { dryRun } = writeOptionsOf(query);
    const key = keyOfTarget(target);
    const found = dryRun ? await controlPlane.get(key) : await controlPlane.reconcile(key);
    if (!found) throw notFound(target.kind, target.name);
    return json(accepted(dryRun ? "a run would be requested" : "a run is requested"), 202);
  },
};

/** By their path under the kind's collection. */
export function writeRoutes(kind: Kind): Routes {
  return {
    "": { POST: wholeObjectWrite("create", 201) },
    "/:name": { PUT: wholeObjectWrite("replace", 200), PATCH: patch, DELETE: remove },
    "/:name/reconcile": { POST: reconcile },
    ...subresourceRoutes(kind),
    ...actionRoutes(kind),
  };
}
