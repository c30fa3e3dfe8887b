import { count, failed, ok, someOf, warning, type Check } from "../../model/doctor-check.ts";
import { ArmError } from "../client/arm-error.ts";
import type { Arm } from "../client/arm.ts";
import type { Access, Azure } from "../client/azure.ts";
import { allows, permissionsAt, type Permission } from "./permissions.ts";
import { groupIdOf } from "../client/resource-id.ts";

/** A fifth of ARM's read bucket, which the identity's reconciles use too. */
const MOST_SCOPES = 50;

export interface RequiredAction {
  action: string;
  /** A subscription, a group, or someone else's resource, where a role may be assigned on it alone. */
  scope: string;
}

/** What one identity has to be able to do. With no subscription, that is only to sign in. */
export interface RequiredAccess extends Pick<Access, "principal" | "cloud"> {
  /** The object that holds the credentials. */
  name: string;
  subscription: string | undefined;
  needs: RequiredAction[];
}

/** Checks that an identity can sign in and has the permissions that it needs. It only reads. */
export async function checkAccess(
  azure: Azure,
  { name, subscription, needs, ...who }: RequiredAccess,
  signal: AbortSignal,
): Promise<Check> {
  const { clientId } = who.principal;
  try {
    await azure.tokenFor({ ...who, signal }, `${who.cloud.arm}/.default`);
    if (!subscription) return ok(name, `signs in as ${clientId}; no subscription was checked`);
    const arm = azure.connect({ ...who, subscription, uid: clientId, signal });
    const { missing, unchecked } = await findMissing(arm, `/subscriptions/${subscription}`, needs);
    if (missing.length > 0) return missingPermissionsCheck(name, clientId, missing);
    if (unchecked === 0) {
      return ok(name, `signs in as ${clientId}, and has what it needs in ${subscription}`);
    }
    return warning(
      name,
      `has what it needs in ${MOST_SCOPES} places in ${subscription}; ${unchecked} more were not checked`,
      "Look for AuthorizationFailed in the conditions of the objects that use it.",
    );
  } catch (error) {
    if (!(error instanceof ArmError)) throw error;
    if (error.isThrottle) return warning(name, error.message, "Run this again in a few minutes.");
    return failed(name, error.message, fixFor(error, who.principal));
  }
}

async function findMissing(
  arm: Arm,
  subscription: string,
  needs: RequiredAction[],
): Promise<{ missing: RequiredAction[]; unchecked: number }> {
  // Roles are inherited, so for most identities this one call settles everything.
  const inherited = (await readPermissions(arm, subscription)) ?? [];
  const open = needs.filter(({ action }) => !allows(inherited, action));
  const scopes = [...new Set(open.map(({ scope }) => scope))];
  const missing: RequiredAction[] = [];
  for (const scope of scopes.slice(0, MOST_SCOPES)) {
    const granted =
      (await readPermissions(arm, scope)) ??
      (groupIdOf(scope) === scope ? undefined : await readPermissions(arm, groupIdOf(scope)));
    missing.push(
      ...open.filter((need) => need.scope === scope && !allows(granted ?? [], need.action)),
    );
  }
  return { missing, unchecked: Math.max(0, scopes.length - MOST_SCOPES) };
}

/** Undefined where the scope does not exist yet, or the caller has no role that shows it. */
async function readPermissions(arm: Arm, scope: string): Promise<Permission[] | undefined> {
  try {
    return await permissionsAt(arm, scope);
  } catch (error) {
    if (!(error instanceof ArmError)) throw error;
    if (error.lacksPrerequisite || error.fault.code === "AuthorizationFailed") return undefined;
    throw error;
  }
}

function missingPermissionsCheck(name: string, clientId: string, missing: RequiredAction[]): Check {
  const actions = [...new Set(missing.map(({ action }) => action))].toSorted();
  const scopes = [...new Set(missing.map(({ scope }) => scope))];
  return failed(
    name,
    `lacks ${count(actions.length, "permission")} on ${someOf(scopes)}`,
    `Assign ${clientId} a role there, or on the subscription if the group is yet to be made, that allows ${actions.join(", ")}. An assignment can take ten minutes to apply.`,
  );
}

function fixFor({ fault }: ArmError, { type, clientId }: Access["principal"]): string {
  if (fault.code === "SignInFailed") {
    if (type === "UserAssignedMSI")
      return `Assign the managed identity ${clientId} to the function app.`;
    return type === "WorkloadIdentity"
      ? `Check the tenant and client ids, and give ${clientId} a federated credential for the app's managed identity.`
      : "Check the tenant and client ids, and that the Secret holds a password or certificate that has not expired.";
  }
  return fault.status !== undefined && fault.status < 500
    ? `Check the subscription id, that it is in the identity's tenant, and that ${clientId} has a role in it.`
    : "See that the app can reach Azure Resource Manager, and run this again.";
}
