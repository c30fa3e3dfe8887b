import type { JsonObject } from "../../model/json/merge-patch.ts";
import type { Kind, ScalePaths } from "../../model/kind.ts";
import type { StoredObject } from "../../model/object.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { isApply, readApplied, readPatch, type Edit } from "../bodies/patch-body.ts";
import { applyOptionsOf, updateOptionsOf } from "../field-manager.ts";
import { getObject } from "../reads.ts";
import { json, writeResponse } from "../responses.ts";
import type { KindCall, Operation, Route, Routes } from "./route.ts";
import { appliedThroughScale, editThroughScale, scaleOf } from "../scale.ts";
import type { ApplyOptions, WriteOptions, WriteResult } from "../writes.ts";

/** How a path takes a change. */
interface Writable {
  edit: (call: KindCall, edit: Edit, options: WriteOptions) => Promise<Response>;
  apply: (call: KindCall, manifest: JsonObject, options: ApplyOptions) => Promise<Response>;
}

/** A part of an object that has a path of its own. */
interface Subresource extends Writable {
  show: (object: StoredObject) => object;
}

const status: Subresource = {
  show: (object) => object,
  edit: async ({ writes, target }, edit, options) =>
    writeResponse(await writes.editStatus(target, edit, options)),
  apply: async ({ writes, target }, manifest, options) =>
    writeResponse(await writes.apply(target, manifest, { ...options, subresource: "status" })),
};

function scale(paths: ScalePaths): Subresource {
  const subresource = "scale";
  const respond = (written: WriteResult): Response =>
    Response.json(scaleOf(written.object, paths), { headers: writeResponse(written).headers });
  return {
    show: (object) => scaleOf(object, paths),
    async edit({ writes, target }, edit, options) {
      const editObject = editThroughScale(target, paths, edit);
      return respond(await writes.edit(target, editObject, { ...options, subresource }));
    },
    async apply({ writes, target }, applied, options) {
      const manifest = appliedThroughScale(target, paths, applied);
      return respond(await writes.apply(target, manifest, { ...options, subresource }));
    },
  };
}

export function patchOperation({ edit, apply }: Writable): Operation {
  return {
    role: "admin",
    parameters: ["dryRun", "force"],
    async handle(call) {
      const { request, target } = call;
      if (isApply(request)) return apply(call, await readApplied(request), applyOptionsOf(call));
      return edit(call, await readPatch(request, target.kind), updateOptionsOf(call));
    },
  };
}

function routeOf(subresource: Subresource): Route {
  const { show, edit } = subresource;
  return {
    GET: {
      role: "reader",
      parameters: [],
      handle: async ({ controlPlane, target }) => json(show(await getObject(controlPlane, target))),
    },
    PUT: {
      role: "admin",
      parameters: ["dryRun"],
      async handle(call) {
        const document = await readBody(call.request, OBJECT_FORMATS);
        return edit(call, () => document, updateOptionsOf(call));
      },
    },
    PATCH: patchOperation(subresource),
  };
}

export function subresourceRoutes(kind: Kind): Routes {
  return {
    ...(kind.status && { "/:name/status": routeOf(status) }),
    ...(kind.scale && { "/:name/scale": routeOf(scale(kind.scale)) }),
  };
}
