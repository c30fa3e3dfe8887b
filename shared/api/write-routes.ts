import type { Kind } from "../objects/kind.ts";
import { OBJECT_FORMATS, PATCH_FORMATS, readBody } from "./body.ts";
import { readDeleteOptions } from "./delete-options.ts";
import { writeOptionsOf } from "./query.ts";
import { json, written } from "./responses.ts";
import type { Operation, Routes } from "./route.ts";
import { accepted, notFound } from "./status.ts";
import { keyOfTarget } from "./target.ts";

const create: Operation = {
  role: "admin",
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const document = await readBody(request, OBJECT_FORMATS);
    return written(await writes.create(target, document, writeOptionsOf(query)), 201);
  },
};

const replace: Operation = {
  role: "admin",
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const document = await readBody(request, OBJECT_FORMATS);
    return written(await writes.replace(target, document, writeOptionsOf(query)));
  },
};

const patch: Operation = {
  role: "admin",
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const changes = await readBody(request, PATCH_FORMATS);
    return written(await writes.patch(target, changes, writeOptionsOf(query)));
  },
};

const remove: Operation = {
  role: "admin",
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const { preconditions, dryRun } = await readDeleteOptions(request);
    const options = { dryRun: dryRun || writeOptionsOf(query).dryRun };
    return json(await writes.delete(target, preconditions, options));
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
export function writeRoutes(_kind: Kind): Routes {
  return {
    "": { POST: create },
    "/:name": { PUT: replace, PATCH: patch, DELETE: remove },
    "/:name/reconcile": { POST: reconcile },
  };
}
