import { z } from "zod";
import type { Arm } from "../client/arm.ts";

const API_VERSION = "2022-04-01";

const patterns = z.array(z.string()).catch([]);
const permission = z.object({ actions: patterns, notActions: patterns });

/** What one of the caller's roles allows. */
export type Permission = z.infer<typeof permission>;

/** The caller's own permissions. Deny assignments, locks and policies do not show in them. */
export async function permissionsAt(arm: Arm, scope: string): Promise<Permission[]> {
  const id = `${scope}/providers/Microsoft.Authorization/permissions`;
  const found: Permission[] = [];
  for await (const body of arm.list({ id, apiVersion: API_VERSION })) {
    found.push(permission.parse(body));
  }
  return found;
}

/** A role's `notActions` take away from that role only, so another may still allow the action. */
export function allows(permissions: Permission[], action: string): boolean {
  const covers = (pattern: string): boolean => matches(pattern.toLowerCase(), action.toLowerCase());
  return permissions.some(
    ({ actions, notActions }) => actions.some(covers) && !notActions.some(covers),
  );
}

/** A `*` stands for any text, slashes included. */
function matches(pattern: string, action: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return action === first;
  let position = first.length;
  for (const part of parts) {
    const found = action.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return action.startsWith(first) && action.slice(position).endsWith(last);
}
