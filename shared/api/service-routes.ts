import { plannerFor } from "./auth/view.ts";
import { OBJECT_FORMATS, readBody } from "./body.ts";
import { itemsOf, planManifests } from "./plan.ts";
import { json } from "./responses.ts";
import type { Call, Operation, Routes } from "./route.ts";

const plan: Operation<Call> = {
  // Each object in the list is checked for itself.
  role: "any",
  parameters: [],
  async handle({ request, caller, controlPlane, kinds }) {
    const items = itemsOf(await readBody(request, OBJECT_FORMATS));
    return json(await planManifests(plannerFor(caller, controlPlane, kinds), kinds, items));
  },
};

const rotateKey: Operation<Call> = {
  role: "admin",
  parameters: [],
  async handle({ controlPlane }) {
    return json({ rewritten: await controlPlane.rotateKey() });
  },
};

/** Slipway's own paths, which belong to no kind. */
export const SERVICE_ROUTES: Routes<Call> = {
  "/plan": { POST: plan },
  "/rotate-key": { POST: rotateKey },
};
