import { type ArmResponse, reply } from "../http.ts";
import { requireGroup } from "../resources/call.ts";
import { groupIdOf } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";

const PERMISSIONS = /^(.+)\/providers\/Microsoft\.Authorization\/permissions$/i;

export interface RoleAssignment {
  scope: string;
  actions: string[];
  notActions?: string[];
}

/** The permissions reported for a principal. Only an injected fault refuses a call. */
export class Roles {
  private readonly assigned = new Map<string, RoleAssignment[]>();

  assign(principal: string, assignments: RoleAssignment[]): void {
    this.assigned.set(principal, assignments);
  }

  /** Undefined for any other request. A principal that was never assigned anything is an owner. */
  serve(state: State, principal: string, method: string, path: string): ArmResponse | undefined {
    const [, scope] = PERMISSIONS.exec(path) ?? [];
    if (!scope || method !== "GET") return undefined;
    if (/\/resourceGroups\//i.test(scope)) requireGroup(state, groupIdOf(scope));
    const value = (this.assigned.get(principal) ?? [{ scope, actions: ["*"] }])
      .filter((each) => `${scope}/`.toLowerCase().startsWith(`${each.scope}/`.toLowerCase()))
      .map(({ actions, notActions = [] }) => ({
        actions,
        notActions,
        dataActions: [],
        notDataActions: [],
      }));
    return reply(200, { value });
  }
}
