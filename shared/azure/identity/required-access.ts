import type { Demand, Need } from "./access-check.ts";
import { CLOUDS } from "../client/clouds.ts";
import { clientSecretKey, identityKind, type IdentitySpec } from "./kind.ts";
import { groupId } from "../client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import { failed, type Check, type Focus } from "../../model/doctor-check.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { readSecret } from "../../engine/secrets.ts";
import { describeKey, keyOf, sameKey } from "../../model/object.ts";
import type { ObjectKey, Stored, StoredObject } from "../../model/object.ts";
import { DecryptionError } from "../../store/cipher.ts";
import { partitionOf } from "../../store/keys.ts";
import type { Store } from "../../store/store.ts";
import type { Ledger } from "../reconcile/ledger/ledger.ts";
import { needsOf, usualNeeds, type NetworkUser } from "./required-actions.ts";

type Reader = Pick<ObjectReader, "get">;

export interface Demands {
  /** One for each identity and subscription. */
  demands: Demand[];
  /** The credentials that cannot even be tried. */
  problems: Check[];
}

/** What the stored objects ask of their identities. */
export async function demandsOf(
  store: Store,
  users: readonly NetworkUser[],
  focus: Focus,
): Promise<Demands> {
  const objects = remembering(store.objects);
  const { group, kind } = identityKind;
  const identity = focus.identity && { group, kind, ...focus.identity };
  const demands = new Map<string, Demand>();
  const problems = new Map<string, Check>();
  const attempt = (key: ObjectKey, work: () => Promise<void>): Promise<void> =>
    work().catch((error: unknown) => {
      const problem = problemWith(describeKey(key), error);
      problems.set(problem.message, problem);
    });

  for (const user of users) {
    for await (const { object, ledger } of networksOf(store, user)) {
      const key = user.credentialsKey(object);
      if (identity && !sameKey(key, identity)) continue;
      await attempt(key, async () => {
        const { group: home, ...access } = await user.access(object, objects);
        const subscription = access.subscription.toLowerCase();
        if (subscription !== (focus.subscription?.toLowerCase() ?? subscription)) return;
        const known: Need[] = ledger ? needsOf(ledger) : [];
        const needs = known.length > 0 ? known : usualNeeds(groupId(subscription, home));
        const id = `${partitionOf(key)} ${subscription}`;
        const demand = demands.get(id) ?? { ...access, name: describeKey(key), needs: [] };
        const reads = user.onlyReads?.(object) === true;
        demand.needs.push(...needs.filter(({ action }) => !reads || action.endsWith("/read")));
        demands.set(id, demand);
      });
    }
  }
  if (identity && demands.size === 0) {
    await attempt(identity, async () => {
      demands.set("", await firstUseOf(objects, identity, focus.subscription));
    });
  }
  return { demands: [...demands.values()], problems: [...problems.values()] };
}

async function* networksOf(
  store: Store,
  { kind: { group, kind } }: NetworkUser,
): AsyncGenerator<{ object: StoredObject; ledger: Ledger | undefined }> {
  let from: string | undefined;
  do {
    const page = await store.objects.list({ group, kind, limit: 50, from });
    yield* await Promise.all(
      page.items.map(async (object) => {
        const row = (await store.runs.read(keyOf(object)))?.value;
        const checkpoint = row?.uid === object.metadata.uid ? row.memory : undefined;
        return { object, ledger: (checkpoint as { network?: Ledger } | undefined)?.network };
      }),
    );
    from = page.next;
  } while (from !== undefined);
}

/** What a first cluster would ask of an identity. */
async function firstUseOf(
  objects: Reader,
  key: ObjectKey,
  subscription: string | undefined,
): Promise<Demand> {
  const name = describeKey(key);
  const identity = (await objects.get(key)) as Stored<{ spec: IdentitySpec }> | undefined;
  if (!identity) throw new Blocked("IdentityNotFound", `${name} does not exist; create it`);
  const { type, tenantID: tenantId, clientID: clientId } = identity.spec;
  const secretKey = clientSecretKey(identity.spec, key.namespace);
  const secret = secretKey && (await readSecret(objects, secretKey, ["clientSecret"], key)).trim();
  return {
    name,
    principal: { type, tenantId, clientId, secret },
    cloud: CLOUDS.AzurePublicCloud,
    subscription,
    needs: subscription ? usualNeeds(`/subscriptions/${subscription}`) : [],
  };
}

function problemWith(name: string, error: unknown): Check {
  if (error instanceof DecryptionError) {
    return failed(name, "its Secret cannot be decrypted", "Put the encryption key right first.");
  }
  if (!(error instanceof Blocked)) throw error;
  // These messages end in what to do.
  const [message = "", remedy = "correct it"] = error.message.split(/; (.*)/s);
  return failed(name, message, `${remedy.charAt(0).toUpperCase()}${remedy.slice(1)}.`);
}

/** A fleet shares a few identities, which need not be read once for each cluster. */
function remembering(objects: Reader): Reader {
  const known = new Map<string, Promise<StoredObject | undefined>>();
  return {
    get(key) {
      const object = known.get(partitionOf(key)) ?? objects.get(key);
      known.set(partitionOf(key), object);
      return object;
    },
  };
}
