import type { Kind, ScalePaths } from "../../model/kind.ts";
import type { StoredObject } from "../../model/object.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { readPatch, type Edit } from "../bodies/patch-body.ts";
import { writeOptionsOf } from "../query.ts";
import { getObject } from "../reads.ts";
import { json, writeResponse } from "../responses.ts";
import type { KindCall, Operation, Route, Routes } from "./route.ts";
import { scaleOf, editThroughScale } from "../scale.ts";

/** A part of an object that has a path of its own. */
interface Subresource {
  show: (object: StoredObject) => object;
  write: (call: KindCall, edit: Edit) => Promise<Response>;
}

const status: Subresource = {
  show: (object) => object,
  async write({ writes, target, query }, edit) {
    return writeResponse(await writes.editStatus(target, edit, writeOptionsOf(query)));
  },
};

function scale(paths: ScalePaths): Subresource {
  return {
    show: (object) => scaleOf(object, paths),
    async write({ writes, target, query }, edit) {
      const editObject = editThroughScale(target, paths, edit);
      const { object, warnings } = await writes.edit(target, editObject, writeOptionsOf(query));
      const { headers } = writeResponse({ object, warnings });
      return Response.json(scaleOf(object, paths), { headers });
    },
  };
}

export function patchOperation(write: Subresource["write"]): Operation {
  return {
    role: "admin",
    // Server-side apply sends `force`. Accepting it lets readPatch give the clearer error.
    parameters: ["dryRun", "force"],
    handle: async (call) => write(call, await readPatch(call.request, call.target.kind)),
  };
}

function routeOf({ show, write }: Subresource): Route {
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
        return write(call, () => document);
      },
    },
    PATCH: patchOperation(write),
  };
}

export function subresourceRoutes(kind: Kind): Routes {
  return {
    ...(kind.status && { "/:name/status": routeOf(status) }),
    ...(kind.scale && { "/:name/scale": routeOf(scale(kind.scale)) }),
  };
}
