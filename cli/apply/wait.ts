import type { StoredObject } from "../../shared/objects/object.ts";
import { CliError } from "../errors.ts";
import { follow, type WaitOptions } from "./follow.ts";
import type { ObserverClient } from "./observer.ts";
import type { Applied } from "./store.ts";
import { beingDeleted, Watch } from "./watch.ts";

/** Resolves with the objects that Slipway reconciles, once all of them are ready. */
export async function waitUntilReady(
  client: ObserverClient,
  applied: Applied[],
  options: WaitOptions,
): Promise<StoredObject[]> {
  const leaving = applied.filter(({ object }) => object.metadata.deletionTimestamp);
  if (leaving.length > 0) {
    throw new CliError(leaving.map(({ address }) => beingDeleted(address)).join("; "));
  }

  const reconciled = ({ address }: Applied): boolean => address.kind.finalizer !== undefined;
  const inputsChanged = applied.some((one) => !reconciled(one) && one.outcome !== "unchanged");
  const watches = applied.filter(reconciled).map(({ address, object, outcome }) => {
    // A new object is written after all that it uses, so its first run already sees them.
    const stale = outcome !== "created";
    const mayBeFixed = inputsChanged || outcome === "configured";
    return new Watch(client, address, object, { stale, mayBeFixed });
  });
  if (watches.length > 0) await follow(watches, options);
  return watches.map(({ object }) => object);
}
