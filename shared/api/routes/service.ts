import { plannerFor } from "../auth/view.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { planDeletion } from "../deletion-plan.ts";
import { itemsOf, planManifests } from "../plan.ts";
import { json } from "../responses.ts";
import type { Call, Operation, Routes } from "./route.ts";
import { badRequest } from "../status.ts";
import { quote } from "../../model/admission/wording.ts";

const plan: Operation<Call> = {
  // The role is checked for each object in the list.
  role: "any",
  parameters: ["scope"],
  async handle({ request, query, caller, controlPlane, kinds }) {
    const scope = query.get("scope") ?? "all";
    if (scope !== "all" && scope !== "objects") {
      throw badRequest(`scope must be "all" or "objects", not ${quote(scope)}`);
    }
    const items = itemsOf(await readBody(request, OBJECT_FORMATS));
    const planner = plannerFor(caller, controlPlane, kinds);
    return json(await planManifests(planner, kinds, items, { objectsOnly: scope === "objects" }));
  },
};

/** Slipway's own paths, which belong to no kind. */
export const SERVICE_ROUTES: Routes<Call> = {
  "/plan": { POST: plan },
  "/plan/deletion": { POST: planDeletion },
};
