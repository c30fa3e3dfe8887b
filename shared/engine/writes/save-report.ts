import { isAsStored } from "../../model/json/json-values.ts";
import { keyOf, sameKey, type StoredObject } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { withNextVersion } from "../../store/object-store.ts";
import { reportedTo } from "./change.ts";
import { recordReport } from "./job-fields.ts";
import { newNotice, sendNotice } from "../dependents/send-notice.ts";
import { isMeaningfulChange } from "../dependents/status-change.ts";
import type { Environment } from "../environment.ts";
import { withPrintableStatus } from "../runs/status-text.ts";

/**
 * Stores the report that the run of `actor` makes on another object. A meaningful change wakes those
 * that the object's own report would wake, apart from `actor`, which knows of it already.
 */
export async function saveReport(
  environment: Environment,
  { actor, manager }: { actor: StoredObject; manager: string },
  live: StoredObject,
  reportOn: (object: StoredObject) => StoredObject,
): Promise<void> {
  const { store, clock } = environment;
  const key = keyOf(live);
  const reported = (object: StoredObject): StoredObject =>
    withPrintableStatus(reportOn(object), object);
  if (isAsStored(reported(live), live)) return;

  await retryOnConflict(async () => {
    const read = await store.objects.read(key);
    if (read?.value.metadata.uid !== live.metadata.uid) return;
    const next = reported(read.value);
    if (isAsStored(next, read.value)) return;
    const targets = reportedTo(environment, next).filter((other) => !sameKey(other, keyOf(actor)));
    const notice = isMeaningfulChange(read.value, next)
      ? newNotice(environment, { targets, hops: 1 })
      : undefined;
    const recorded = recordReport(environment, { manager, live: read.value, next });
    await store.commit(key, [
      store.objects.write(withNextVersion(recorded, clock.now()), read),
      ...(notice ? [notice.write] : []),
    ]);
    if (notice) await sendNotice(environment, key, notice.id);
  });
}
