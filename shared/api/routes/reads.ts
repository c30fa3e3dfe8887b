import { respondWithList, respondWithObject, GET_PARAMETERS, LIST_PARAMETERS } from "../listing.ts";
import { selectorsOf } from "../query.ts";
import { getObject } from "../reads.ts";
import { json } from "../responses.ts";
import type { Operation, Routes } from "./route.ts";
import { OBJECT_FIELDS, selectObjects } from "../selection.ts";
import { layoutOf } from "../table.ts";
import { keyOfTarget } from "../target.ts";

const SLIPWAY_VERSION = "slipway.dev/v1alpha1";

const list: Operation = {
  role: "reader",
  parameters: LIST_PARAMETERS,
  async handle(call) {
    const { controlPlane, target, query } = call;
    const selection = selectObjects(controlPlane, target, selectorsOf(query, OBJECT_FIELDS));
    return respondWithList(call, selection, layoutOf(target));
  },
};

const get: Operation = {
  role: "reader",
  parameters: GET_PARAMETERS,
  async handle(call) {
    const { controlPlane, target } = call;
    return respondWithObject(call, await getObject(controlPlane, target), layoutOf(target));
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
    // Events outlive the object for a while, to tell what its deletion left behind.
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
