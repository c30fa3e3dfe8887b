import type { Environment } from "../environment.ts";
import type { ObjectAccess } from "../pipeline.ts";
import { protectedInCascade } from "../dependents/deletion-scope.ts";
import { allReferrersOf, ownedBy, usersOf } from "../dependents/references.ts";

/** Reads objects, and the references between them, from the store. */
export function objectAccess(environment: Environment): ObjectAccess {
  return {
    get: (key) => environment.store.objects.get(key),
    async *referrers(key) {
      for await (const { object } of allReferrersOf(environment, key)) yield object;
    },
    async *list(scope) {
      let from: string | undefined;
      do {
        const page = await environment.store.objects.list({ ...scope, limit: 1000, from });
        yield* page.items;
        from = page.next;
      } while (from !== undefined);
    },
    users: (object) => usersOf(environment, object),
    owned: (object) => ownedBy(environment, object),
    protectedInCascade: (object) =>
      protectedInCascade(environment, objectAccess(environment), object),
  };
}
