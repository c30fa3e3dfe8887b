import { isPaused } from "../../shared/model/cluster-api/cluster.ts";
import { CLUSTER_NAME } from "../../shared/model/cluster-api/labels.ts";
import { isAso } from "../../shared/model/import/aso.ts";
import { notes } from "../../shared/model/import/findings.ts";
import { textAt } from "../../shared/model/json/json-values.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { nameOf } from "./names.ts";
import { FLUX_LABEL, isStopped } from "./hold.ts";
import { isControlled } from "./membership.ts";
import type { Originals } from "./originals.ts";
import type { Sides } from "./sides.ts";

const AUTOSCALED = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
const ARGO_MARKS = ["argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"];
const HELM_RELEASE = "meta.helm.sh/release-name";

/** What the user should know about a cluster before they take it over. */
export function notesOn(
  originals: Originals,
  sides: Pick<Sides, "source" | "sourceAuthority">,
  kept: ReadonlySet<string> = new Set(),
): string[] {
  const { cluster, objects } = originals.source;
  const own = objects.filter((each) => !originals.isShared(each));
  const shared = objects.filter((each) => originals.isShared(each));
  const ownUids = new Set(own.map(({ metadata }) => metadata.uid));
  const isOwnedOnlyWithin = ({ metadata: { ownerReferences = [] } }: StoredObject): boolean =>
    ownerReferences.length > 0 && ownerReferences.every(({ uid }) => ownUids.has(uid));
  return [
    ...originals.notes,
    ...notes(originals.withoutIdentities(kept)),
    ...(isPaused(cluster)
      ? [
          "it is paused at the source, and so stays paused in Slipway; first make sure that no other management cluster runs it",
        ]
      : []),
    ...(isSelfManaged(originals, sides)
      ? [
          "this is the management cluster itself. Its controllers go on running after a take-over, and deleting it from Slipway would delete them",
        ]
      : []),
    ...about(
      own.filter((each) => hasMark(each, AUTOSCALED)),
      "scaled by the cluster autoscaler, which may drain Nodes even while the source is paused; stop it before a take-over",
    ),
    ...about(
      own.filter((each) => hasMark(each, FLUX_LABEL)),
      "applied by Flux, which a take-over tells to skip them",
    ),
    ...about(
      own.filter((each) => [...ARGO_MARKS, HELM_RELEASE].some((mark) => hasMark(each, mark))),
      "applied by Argo CD or Helm. Stop that before a take-over: a sync that replaces objects would lift the pause",
    ),
    ...about(
      own.filter(isUsersAso),
      "yours, under the cluster's resources. A take-over sets them to skip, and then nothing reconciles them",
    ),
    ...about(
      shared.filter((each) => isAso(each) && !isStopped(each)),
      "not this cluster's, and still ASO's after a take-over. Deleting them at the source would delete the cluster's resources under them",
    ),
    ...about(
      shared.filter((each) => textAt(each, "spec.strategy") === "Reconcile"),
      "applied by the source to a paused cluster too; edit them only in Slipway after a take-over",
    ),
    ...about(
      shared.filter(isOwnedOnlyWithin),
      "shared, but owned only by this cluster at the source. Remove their ownerReferences before you delete it there",
    ),
  ];
}

function about(objects: StoredObject[], text: string): string[] {
  return objects.length > 0 ? [`${firstFew(objects.map(nameOf), 3).join(", ")}: ${text}`] : [];
}

function hasMark({ metadata }: StoredObject, name: string): boolean {
  return name in { ...metadata.labels, ...metadata.annotations };
}

/** CAPZ labels and controls those that it makes. */
function isUsersAso(object: StoredObject): boolean {
  const isCapzs = CLUSTER_NAME in (object.metadata.labels ?? {}) || isControlled(object);
  return isAso(object) && !isStopped(object) && !isCapzs;
}

function isSelfManaged(
  { source: { cluster, objects } }: Originals,
  { source, sourceAuthority }: Pick<Sides, "source" | "sourceAuthority">,
): boolean {
  if (textAt(cluster, "spec.controlPlaneEndpoint.host") === new URL(source.server).hostname)
    return true;
  const authority = objects.find(
    ({ kind, metadata }) => kind === "Secret" && metadata.name === `${cluster.metadata.name}-ca`,
  );
  const certificate = (authority?.["data"] as Record<string, string> | undefined)?.["tls.crt"];
  return (
    Buffer.from(certificate ?? "", "base64")
      .toString()
      .trim() === sourceAuthority?.trim()
  );
}
