import { z } from "zod";
import type { Backups } from "../../operations/backups.ts";
import type { ClusterMoves } from "../../operations/cluster-moves.ts";
import type { Check, Focus } from "../../model/doctor-check.ts";
import { guid, namespaceName, objectName } from "../../model/fields.ts";
import { archivedRow } from "../../store/archive.ts";
import { TooLargeError } from "../../store/errors.ts";
import { ROW_FORMAT } from "../../store/row-format.ts";
import { readDeflated, readRequest } from "../bodies/operation-body.ts";
import { json } from "../responses.ts";
import { clusterMoveRoutes } from "./cluster-moves.ts";
import type { Call, Operation, Routes } from "./route.ts";
import { badRequest, parseOrRefuse } from "../status.ts";

export const MAX_BATCH_ROWS = 500;

/** What can be done with an installation as a whole. */
export interface Operations {
  isReady(): Promise<boolean>;
  diagnose(focus: Focus): Promise<Check[]>;
  /** Encrypts every Secret with the current key, and says how many needed it. */
  rotateKey(): Promise<number>;
  backups: Backups;
  clusters: ClusterMoves;
}

const named = z.strictObject({ namespace: namespaceName, name: objectName });
const focus = z
  .strictObject({
    identity: named.optional(),
    subscription: guid.optional(),
    machines: z.boolean().optional(),
    cluster: named.optional(),
  })
  .refine(({ cluster, identity, subscription }) => !cluster || !(identity ?? subscription), {
    path: ["cluster"],
    message: "has its own identity and subscription, so give neither beside it",
  });
const restore = z.strictObject({
  id: z.uuid(),
  rows: z.int().nonnegative(),
  rowFormat: z.literal(ROW_FORMAT, `this release reads ${ROW_FORMAT}; upgrade Slipway`),
});
const batch = z.strictObject({ id: z.uuid(), from: z.int().nonnegative(), deflated: z.base64() });
const batchRows = z.object({ rows: z.array(archivedRow).max(MAX_BATCH_ROWS) });

export function operationsRoutes(operations: Operations): Routes<Call> {
  const { backups } = operations;
  return {
    ...clusterMoveRoutes(operations.clusters),
    "/whoami": { GET: whoami(backups) },
    "/doctor": {
      POST: forAdmins(async (call) => ({
        checks: await operations.diagnose(await readRequest(call, focus)),
      })),
    },
    "/rotate-key": { POST: forAdmins(async () => ({ rewritten: await operations.rotateKey() })) },
    "/suspend": {
      POST: forAdmins(async ({ caller }) => ({ wait: await backups.suspend(caller.name) })),
    },
    "/resume": {
      POST: forAdmins(async ({ caller }) => ({ resumed: await backups.resume(caller.name) })),
    },
    "/export": {
      GET: forAdmins(
        ({ caller, query }) => backups.export(caller.name, query.get("continue") ?? undefined),
        ["continue"],
      ),
    },
    "/restore": {
      POST: forAdmins(async (call) => {
        const { id, rows } = await readRequest(call, restore);
        return backups.beginRestore(call.caller.name, { id, rows });
      }),
      PUT: forAdmins(async (call) => {
        const { id, from, deflated } = await readRequest(call, batch);
        const { rows } = parseOrRefuse(batchRows, { rows: readDeflated(deflated) });
        const done = await backups.restoreRows(id, from, rows).catch((error: unknown) => {
          if (!(error instanceof TooLargeError)) throw error;
          throw badRequest(`a row is too large to store: ${error.message}`);
        });
        return { done };
      }),
      DELETE: forAdmins(async ({ caller }) => ({
        more: await backups.discardRestore(caller.name),
      })),
    },
  };
}

function whoami(backups: Backups): Operation<Call> {
  return {
    role: "any",
    parameters: [],
    handle: async ({ caller: { name, roles } }) => {
      // Doctor asks this first, so it must succeed even when the tables do not answer.
      const suspended = await backups.suspension().catch(() => undefined);
      return json({ name, roles, suspended });
    },
  };
}

/** These paths name no namespace, so the role must be for all of them. */
function forAdmins(
  answer: (call: Call) => Promise<object>,
  parameters: string[] = [],
): Operation<Call> {
  return { role: "admin", parameters, handle: async (call) => json(await answer(call)) };
}
