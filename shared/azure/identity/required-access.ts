import { cachedGet } from "../../engine/previews/overlay.ts";
import { readIdentity, readPrincipal } from "./resolve.ts";
import type { RequiredAccess } from "./access-check.ts";
import { CLOUDS } from "../client/clouds.ts";
import { identityKind } from "./kind.ts";
import { Blocked } from "../../engine/blocked.ts";
import { failed, type Check, type Focus } from "../../model/doctor-check.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { describeKey, keyOf, sameKey } from "../../model/object.ts";
import type { ObjectKey, StoredObject } from "../../model/object.ts";
import { DecryptionError } from "../../store/cipher.ts";
import { partitionOf } from "../../store/keys.ts";
import type { Store } from "../../store/store.ts";
import { defaultActions, type AzureUser } from "./required-actions.ts";

type Reader = Pick<ObjectReader, "get">;

export interface AccessRequirements {
  /** One for each identity and subscription. */
  required: RequiredAccess[];
  /** Failed checks for credentials that cannot be read. */
  problems: Check[];
}

/** The permissions that the stored objects need their identities to have. */
export async function listRequiredAccess(
  store: Store,
  users: readonly AzureUser[],
  focus: Focus,
): Promise<AccessRequirements> {
  // A fleet shares a few identities, which need not be read once for each cluster.
  const objects = { get: cachedGet(store.objects) };
  const { group, kind } = identityKind;
  const identity = focus.identity && { group, kind, ...focus.identity };
  const required = new Map<string, RequiredAccess>();
  const problems = new Map<string, Check>();
  const collectingProblems = (key: ObjectKey, work: () => Promise<void>): Promise<void> =>
    work().catch((error: unknown) => {
      const problem = problemWith(describeKey(key), error);
      problems.set(problem.message, problem);
    });

  for (const user of users) {
    for await (const { object, checkpoint } of objectsOf(store, user)) {
      await collectingProblems(keyOf(object), async () => {
        const key = user.credentialsKey(object);
        if (identity && !sameKey(key, identity)) return;
        await collectingProblems(key, async () => {
          const { needs, ...access } = await user.access(object, objects, checkpoint);
          const subscription = access.subscription.toLowerCase();
          if (subscription !== (focus.subscription?.toLowerCase() ?? subscription)) return;
          const id = `${partitionOf(key)} ${subscription}`;
          const entry = required.get(id) ?? { ...access, name: describeKey(key), needs: [] };
          entry.needs.push(...needs);
          required.set(id, entry);
        });
      });
    }
  }
  if (identity && required.size === 0) {
    await collectingProblems(identity, async () => {
      required.set("", await accessForFirstCluster(objects, identity, focus.subscription));
    });
  }
  return { required: [...required.values()], problems: [...problems.values()] };
}

async function* objectsOf(
  store: Store,
  user: AzureUser,
): AsyncGenerator<{ object: StoredObject; checkpoint: unknown }> {
  const { group, kind } = user.kind;
  for await (const page of store.objects.pages({ group, kind, limit: 50 })) {
    const acted = page.filter((object) => user.appliesTo?.(object) ?? true);
    yield* await Promise.all(
      acted.map(async (object) => ({ object, checkpoint: await checkpointOf(store, object) })),
    );
  }
}

export async function checkpointOf(store: Store, object: StoredObject): Promise<unknown> {
  const row = (await store.runs.read(keyOf(object)))?.value;
  return row?.uid === object.metadata.uid ? row.memory : undefined;
}

/** The permissions that an unused identity would need for its first cluster. */
async function accessForFirstCluster(
  objects: Reader,
  key: ObjectKey,
  subscription: string | undefined,
): Promise<RequiredAccess> {
  return {
    name: describeKey(key),
    principal: await readPrincipal(objects, key, await readIdentity(objects, key)),
    cloud: CLOUDS.AzurePublicCloud,
    subscription,
    needs: subscription ? defaultActions(`/subscriptions/${subscription}`) : [],
  };
}

export function problemWith(name: string, error: unknown): Check {
  if (error instanceof DecryptionError) {
    return failed(name, "its Secret cannot be decrypted", "Put the encryption key right first.");
  }
  if (!(error instanceof Blocked)) throw error;
  // These messages end in what to do.
  const [message = "", remedy = "correct it"] = error.message.split(/; (.*)/s);
  return failed(name, message, `${remedy.charAt(0).toUpperCase()}${remedy.slice(1)}.`);
}
