import { KubeError } from "../../../kube/client.ts";
import { adminSession } from "../../../kube/managed-cluster.ts";
import { apiServerCertificateExpiry } from "../../../kube/static-pod.ts";
import { KNOWN_EXPIRY } from "../../../model/import/machine-marks.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import { timestamp } from "../../../runtime/clock.ts";
import { DAY } from "../secrets/certificates.ts";
import type { MachineCheckpoint, MachineContext } from "./checkpoint.ts";
import type { Subject } from "./follow-node.ts";
import { CERTIFICATES_EXPIRY, timeIn, type Machine } from "./model.ts";

const DEFAULT_VALIDITY_DAYS = 365;
const DEFAULT_PORT = 6443;

/** kubeadm makes all of a machine's certificates at once, so the API server's dates them all. */
export async function recordCertificatesExpiry(
  context: MachineContext,
  subject: Subject,
): Promise<void> {
  const { checkpoint } = context;
  const { node, nodeHealth, certificates } = checkpoint;
  if (!subject.machine.isControlPlane || !node || certificates?.isRead) return;
  const read = nodeHealth?.status === "True" && (await readExpiry(context, subject, node.name));
  checkpoint.certificates = read
    ? { expiry: read, isRead: true }
    : { expiry: earliestExpiry(subject), isRead: false };
}

export function certificatesExpiryDate(
  { annotations }: Machine,
  { certificates }: MachineCheckpoint,
): string | undefined {
  return certificates && timestamp(timeIn(annotations[CERTIFICATES_EXPIRY]) ?? certificates.expiry);
}

async function readExpiry(
  context: MachineContext,
  { cluster, config }: Subject,
  node: string,
): Promise<number | undefined> {
  const port =
    numberAt(config, "spec.joinConfiguration.controlPlane.localAPIEndpoint.bindPort") ??
    numberAt(config, "spec.initConfiguration.localAPIEndpoint.bindPort") ??
    cluster.spec.clusterNetwork?.apiServerPort ??
    DEFAULT_PORT;
  try {
    return await apiServerCertificateExpiry(await adminSession(context, cluster), node, port);
  } catch (error) {
    if (error instanceof KubeError) return undefined;
    throw error;
  }
}

/** No certificate is older than its Machine, so this errs on the early side. */
function earliestExpiry({ machine, config }: Subject): number {
  const days = numberAt(config, "spec.clusterConfiguration.certificateValidityPeriodDays");
  const estimate = machine.createdAt + (days ?? DEFAULT_VALIDITY_DAYS) * DAY;
  return timeIn(machine.annotations[KNOWN_EXPIRY]) ?? estimate;
}

function numberAt(object: unknown, path: string): number | undefined {
  const value = valueAt(object, path);
  return typeof value === "number" && value > 0 ? value : undefined;
}
