import { namespaceKind } from "../../model/core-kinds.ts";
import type { Kind } from "../../model/kind.ts";
import { actionRoutes } from "./actions.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { DELETE_PARAMETERS, readDeleteOptions } from "../bodies/delete-options.ts";
import { requireEmptyNamespace } from "../empty-namespace.ts";
import { readPatch } from "../bodies/patch-body.ts";
import { writeOptionsOf } from "../query.ts";
import { json, writeResponse } from "../responses.ts";
import type { Operation, Routes } from "./route.ts";
import { accepted, notFound } from "../status.ts";
import { subresourceRoutes } from "./subresources.ts";
import { keyOfTarget } from "../target.ts";

const create: Operation = {
  role: "admin",
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const document = await readBody(request, OBJECT_FORMATS);
    return writeResponse(await writes.create(target, document, writeOptionsOf(query)), 201);
  },
};

const replace: Operation = {
  role: "admin",
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const document = await readBody(request, OBJECT_FORMATS);
    return writeResponse(await writes.replace(target, document, writeOptionsOf(query)));
  },
};

const patch: Operation = {
  role: "admin",
  // Server-side apply sends `force`. Accepting it lets readPatch give the clearer error.
  parameters: ["dryRun", "force"],
  async handle({ writes, target, request, query }) {
    const edit = await readPatch(request, target.kind);
    return writeResponse(await writes.edit(target, edit, writeOptionsOf(query)));
  },
};

const remove: Operation = {
  role: "admin",
  parameters: DELETE_PARAMETERS,
  async handle({ writes, controlPlane, kinds, target, request, query }) {
    const { preconditions, dryRun, warnings } = await readDeleteOptions(request, query);
    if (target.kind === namespaceKind) {
      await requireEmptyNamespace({ controlPlane, kinds }, keyOfTarget(target).name);
    }
    return writeResponse({
      object: await writes.delete(target, preconditions, { dryRun }),
      warnings,
    });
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
    "": { POST: create },
    "/:name": { PUT: replace, PATCH: patch, DELETE: remove },
    "/:name/reconcile": { POST: reconcile },
    ...subresourceRoutes(kind),
    ...actionRoutes(kind),
  };
}
