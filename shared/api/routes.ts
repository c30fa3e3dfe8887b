import type { ControlPlane } from "../engine/control-plane.ts";
import { OBJECT_FORMATS, PATCH_FORMATS, readBody } from "./body.ts";
import { readDeleteOptions } from "./delete-options.ts";
import { pagingOf, writeOptionsOf } from "./query.ts";
import { getObject, listObjects } from "./reads.ts";
import { json, written } from "./responses.ts";
import { accepted, notFound } from "./status.ts";
import { keyOfTarget, type Target } from "./target.ts";
import type { Writes } from "./writes.ts";

const SLIPWAY_VERSION = "slipway.dev/v1alpha1";

/** An authenticated request, and what its handler works with. */
export interface Call {
  request: Request;
  query: URLSearchParams;
  /** The name is empty on a collection's path. */
  target: Target;
  controlPlane: ControlPlane;
  writes: Writes;
}

export interface Operation {
  /** The query parameters that it understands. */
  parameters: readonly string[];
  handle(call: Call): Promise<Response>;
}

/** What one path serves, by HTTP method. */
export type Route = Readonly<Record<string, Operation>>;

const list: Operation = {
  parameters: ["limit", "continue"],
  async handle({ controlPlane, target, query }) {
    return json(await listObjects(controlPlane, target, pagingOf(query)));
  },
};

const get: Operation = {
  parameters: [],
  async handle({ controlPlane, target }) {
    return json(await getObject(controlPlane, target));
  },
};

const create: Operation = {
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const document = await readBody(request, OBJECT_FORMATS);
    return written(await writes.create(target, document, writeOptionsOf(query)), 201);
  },
};

const replace: Operation = {
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const document = await readBody(request, OBJECT_FORMATS);
    return written(await writes.replace(target, document, writeOptionsOf(query)));
  },
};

const patch: Operation = {
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const changes = await readBody(request, PATCH_FORMATS);
    return written(await writes.patch(target, changes, writeOptionsOf(query)));
  },
};

const remove: Operation = {
  parameters: ["dryRun"],
  async handle({ writes, target, request, query }) {
    const { preconditions, dryRun } = await readDeleteOptions(request);
    const options = { dryRun: dryRun || writeOptionsOf(query).dryRun };
    return json(await writes.delete(target, preconditions, options));
  },
};

const reconcile: Operation = {
  parameters: ["dryRun"],
  async handle({ controlPlane, target, query }) {
    const { dryRun } = writeOptionsOf(query);
    const key = keyOfTarget(target);
    const found = dryRun ? await controlPlane.get(key) : await controlPlane.reconcile(key);
    if (!found) throw notFound(target.kind, target.name);
    return json(accepted(dryRun ? "a run would be requested" : "a run is requested"), 202);
  },
};

const runs: Operation = {
  parameters: [],
  async handle({ controlPlane, target }) {
    await getObject(controlPlane, target);
    const items = await controlPlane.runs(keyOfTarget(target));
    return json({ kind: "RunList", apiVersion: SLIPWAY_VERSION, items });
  },
};

const events: Operation = {
  parameters: [],
  async handle({ controlPlane, target }) {
    // They outlive the object for a while, to tell what its deletion left behind.
    const items = await controlPlane.events(keyOfTarget(target));
    if (items.length === 0) await getObject(controlPlane, target);
    return json({ kind: "EventList", apiVersion: SLIPWAY_VERSION, items });
  },
};

/** Every kind's routes, by their path under its collection. */
export const ROUTES: Readonly<Record<string, Route>> = {
  "": { GET: list, POST: create },
  "/:name": { GET: get, PUT: replace, PATCH: patch, DELETE: remove },
  "/:name/reconcile": { POST: reconcile },
  "/:name/runs": { GET: runs },
  "/:name/events": { GET: events },
};

export const ALL_NAMESPACES: Route = { GET: list };
