import { z } from "zod";
import { namespaceName, objectName } from "../../model/fields.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { ClusterMoves } from "../../operations/cluster-moves.ts";
import type { ClusterBatch } from "../../operations/cluster-restore.ts";
import { ROW_FORMAT } from "../../store/row-format.ts";
import { readDeflated, readRequest } from "../bodies/operation-body.ts";
import { json } from "../responses.ts";
import { parseOrRefuse } from "../status.ts";
import type { Call, Operation, Routes } from "./route.ts";

export const MAX_BATCH_ITEMS = 100;

const named = z.strictObject({ namespace: namespaceName, name: objectName });
const resumption = named.extend({ force: z.boolean().default(false) });
const restoration = named.extend({
  id: z.uuid(),
  rowFormat: z.literal(ROW_FORMAT, `this release reads ${ROW_FORMAT}; upgrade Slipway`),
  isLast: z.boolean().default(false),
  dryRun: z.boolean().default(false),
  deflated: z.base64(),
});

const uid = z.string().min(1);
const storedObject = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({
    name: objectName,
    namespace: namespaceName.optional(),
    uid,
    generation: z.int(),
    resourceVersion: z.string(),
  }),
});
const key = z.object({ group: z.string(), kind: z.string(), ...named.shape });
const contents = z.strictObject({
  uids: z.array(uid),
  sharers: z.array(key).default([]),
  objects: z
    .array(
      z.strictObject({
        object: storedObject,
        run: z.looseObject({ uid, position: z.int() }).optional(),
        journal: z.looseObject({ uid }).optional(),
        isShared: z.boolean().optional(),
      }),
    )
    .max(MAX_BATCH_ITEMS),
  claims: z
    .array(
      z.looseObject({ id: z.string(), holder: z.object({ key, uid }), parts: z.array(z.string()) }),
    )
    .max(MAX_BATCH_ITEMS),
});

/** Paths of their own: a release that ignored a cluster's name would suspend the whole installation. */
export function clusterMoveRoutes(moves: ClusterMoves): Routes<Call> {
  return {
    "/cluster/suspend": {
      POST: forNamespaceAdmins(named, async (request, by) => ({
        wait: await moves.suspend(clusterKey(request), by),
      })),
    },
    "/cluster/exported": {
      POST: forNamespaceAdmins(named, async (request) => {
        await moves.markExported(clusterKey(request));
        return {};
      }),
    },
    "/cluster/resume": {
      POST: forNamespaceAdmins(resumption, (request, by) =>
        moves.resume(clusterKey(request), { by, force: request.force }),
      ),
    },
    "/cluster/restore": {
      PUT: {
        // What it stores passes no admission, and may be in any namespace.
        role: "admin",
        parameters: [],
        async handle(call) {
          const { id, isLast, dryRun, deflated, ...place } = await readRequest(call, restoration);
          const items = parseOrRefuse(contents, readDeflated(deflated));
          const batch = {
            id,
            isLast,
            cluster: clusterKey(place),
            ...items,
          } as unknown as ClusterBatch;
          if (dryRun) return json({ conflicts: await moves.conflicts(batch) });
          await moves.restore(batch, call.caller.name);
          return json({ conflicts: [] });
        },
      },
    },
  };
}

function forNamespaceAdmins<T extends { namespace: string }>(
  schema: z.ZodType<T>,
  answer: (request: T, by: string) => Promise<object>,
): Operation<Call> {
  return {
    role: "any",
    itemRole: "admin",
    parameters: [],
    async handle(call) {
      const request = await readRequest(call, schema);
      call.caller.require("admin", request.namespace);
      return json(await answer(request, call.caller.name));
    },
  };
}

function clusterKey({ namespace, name }: z.infer<typeof named>): ObjectKey {
  return { group: "cluster.x-k8s.io", kind: "Cluster", namespace, name };
}
