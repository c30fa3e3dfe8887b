import { pagingOf } from "./query.ts";
import { getObject, listObjects } from "./reads.ts";
import { json } from "./responses.ts";
import type { Operation, Routes } from "./route.ts";
import { keyOfTarget } from "./target.ts";

const SLIPWAY_VERSION = "slipway.dev/v1alpha1";

const list: Operation = {
  role: "reader",
  parameters: ["limit", "continue"],
  async handle({ controlPlane, target, query }) {
    return json(await listObjects(controlPlane, target, pagingOf(query)));
  },
};

const get: Operation = {
  role: "reader",
  parameters: [],
  async handle({ controlPlane, target }) {
    return json(await getObject(controlPlane, target));
  },
};

const runs: Operation = {
  role: "reader",
  parameters: [],
  async handle({ controlPlane, target }) {
    await getObject(controlPlane, target);
    const items = await controlPlane.runs(keyOfTarget(target));
    return json({ kind: "RunList", apiVersion: SLIPWAY_VERSION, items });
  },
};

const events: Operation = {
  role: "reader",
  parameters: [],
  async handle({ controlPlane, target }) {
    // They outlive the object for a while, to tell what its deletion left behind.
    const items = await controlPlane.events(keyOfTarget(target));
    if (items.length === 0) await getObject(controlPlane, target);
    return json({ kind: "EventList", apiVersion: SLIPWAY_VERSION, items });
  },
};

/** By their path under a kind's collection. The list is also served across namespaces. */
export const READ_ROUTES: Routes = {
  "": { GET: list },
  "/:name": { GET: get },
  "/:name/runs": { GET: runs },
  "/:name/events": { GET: events },
};
