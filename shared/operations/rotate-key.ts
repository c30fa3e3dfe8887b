import { retryOnConflict } from "../store/errors.ts";
import type { Environment } from "../engine/environment.ts";

/** Encrypts every Secret anew with the current key. It changes no object, and so wakes none. */
export async function rotateKey({ kinds, store, log }: Environment): Promise<number> {
  let count = 0;
  for (const kind of kinds.filter(({ secret }) => secret)) {
    for await (const key of store.objects.keys(kind)) {
      const isRewritten = await retryOnConflict(() => store.objects.reseal(key));
      if (isRewritten) count += 1;
    }
  }
  log.info("encryption key rotated", { rewritten: count });
  return count;
}
