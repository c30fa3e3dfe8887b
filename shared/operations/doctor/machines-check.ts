import { hasMachinesOn, HOW_TO_SWITCH_ON } from "../../model/cluster-api/enrolment.ts";
import { failed, ok, type Check } from "../../model/doctor-check.ts";
import { describeKey } from "../../model/object.ts";
import type { MachineSettings } from "../../runtime/machine-settings.ts";
import type { Store } from "../../store/store.ts";

/** Only the server knows whether a Cluster with no annotation has its machines on. */
export async function checkMachinesOn(
  store: Store,
  settings: MachineSettings,
  named: { namespace: string; name: string },
): Promise<Check[]> {
  const key = { group: "cluster.x-k8s.io", kind: "Cluster", ...named };
  const cluster = await store.objects.get(key);
  if (!cluster) return [];
  return hasMachinesOn(cluster, settings)
    ? [ok(describeKey(key), "machines are on")]
    : [failed(describeKey(key), "machines are off", `In Slipway, ${HOW_TO_SWITCH_ON}.`)];
}
