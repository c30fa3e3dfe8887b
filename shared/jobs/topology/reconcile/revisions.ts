import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { INVALID_OBJECT } from "../../../engine/writes/object-writer.ts";
import type { Admission } from "../../../model/admission/revise.ts";
import { isImported, LAST_RENDERED } from "../../../model/annotations.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { CLASS_FIELDS } from "../../../model/import/topology.ts";
import { asStored } from "../../../model/json/json-values.ts";
import { mergePatch, type JsonObject } from "../../../model/json/merge-patch.ts";
import { describeKey, keyOf, type Manifest, type StoredObject } from "../../../model/object.ts";
import { formatProblem } from "../../../model/problem.ts";
import { sizeErrorOf } from "../../../store/row-format.ts";
import { isAksControlPlane } from "../../../model/cluster-api/aks.ts";
import { CLUSTER_NAME, TOPOLOGY_OWNED } from "../../../model/cluster-api/labels.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { lastRenderedOf, belongsTo, isRendered, owningClusters } from "./cluster-objects.ts";
import { isWorker } from "../worker-types.ts";
import { renderedAtSource } from "./imported.ts";
import { covers, mergeRendered } from "./merge.ts";
import { keepingProtection, withoutCopiedProtection } from "./protection.ts";
import { isSameUpstream, withoutBlanks } from "./upstream-form.ts";

export interface Revision {
  live: StoredObject | undefined;
  /** What to apply. */
  manifest: Manifest;
  /** What applying it would store: the live object itself if that is as it should be. */
  next: StoredObject;
}

/** Turns what was rendered for one Cluster into what would be stored. It stores nothing. */
export class Revisions {
  /** Rendered objects that are being deleted. Each is created again once it is gone. */
  readonly leaving: string[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly className: string,
    private readonly objects: ObjectReader,
    private readonly admission: Admission,
    private readonly known: StoredObject[],
  ) {}

  async of(rendered: Manifest): Promise<Revision> {
    const name = describeKey(keyOf(rendered));
    const live =
      this.known.find((each) => describeKey(keyOf(each)) === name) ??
      (await this.objects.get(keyOf(rendered)));
    if (live && !belongsTo(this.cluster, live)) throw nameTaken(this.cluster, live);
    if (live?.metadata.deletionTimestamp) {
      this.leaving.push(name);
      return { live, manifest: live, next: live };
    }

    const wanted = mergePatch({}, asStored(withoutCopiedProtection(rendered)));
    const current = live && this.admission.convert(live, rendered.apiVersion);
    const merged = current ? this.merged(current, wanted) : wanted;
    const metadata = {
      annotations: { [LAST_RENDERED]: JSON.stringify(wanted), [CLASS_FIELDS]: null },
      ownerReferences: this.ownersOf(live),
    };
    return this.admitted(name, mergePatch(merged, { metadata }), live);
  }

  /** For an object that must otherwise stay as it is. */
  scaled(live: StoredObject, replicas: number | undefined): Revision {
    return this.admitted(describeKey(keyOf(live)), mergePatch(live, { spec: { replicas } }), live);
  }

  private merged(live: StoredObject, wanted: JsonObject): JsonObject {
    // In an object that is adopted, a list that only has more defaults than is wanted stays.
    const record = isRendered(live) ? this.lastRendered(live) : renderedAtSource(live, wanted);
    // Replicas that the topology gives up stay as they are. A worker's default sees to that,
    // and also brings them within an autoscaler's range. An AKS control plane has none to keep.
    const keepsRecord = isWorker(live) || isAksControlPlane(keyOf(live));
    const last = keepsRecord ? record : mergePatch(record, { spec: { replicas: null } });
    const rendered = isImported(live)
      ? mergeRendered(withoutBlanks(last), withoutBlanks(wanted), live)
      : mergeRendered(last, wanted, live);
    const merged = this.admission.keepingApplied(keepingProtection(rendered, live, last), live);
    // A template that keeps its name is the same to upstream, so it also keeps upstream's spelling.
    const isImportedCopy = isImported(live) && live.kind.endsWith("Template");
    const [has, wants] = [live["spec"], wanted["spec"]];
    const keepsSpec =
      isImportedCopy && (covers(has, wants, true) || isSameUpstream(live, has, wants));
    return keepsSpec ? { ...merged, spec: has } : merged;
  }

  private admitted(name: string, document: JsonObject, live: StoredObject | undefined): Revision {
    const result = this.admission.revise(document, live);
    const next = result.ok ? result.next : undefined;
    const tooLarge = next === live ? undefined : next && sizeErrorOf(next);
    if (next && !tooLarge) return { live, manifest: document as Manifest, next };
    const problems = result.ok ? [] : result.problems.map(formatProblem);
    if (tooLarge) problems.push(`with its ${LAST_RENDERED} annotation, ${tooLarge.message}`);
    const message = `${this.className} renders a ${name} that is refused: ${problems.join("; ")}`;
    throw new Blocked(INVALID_OBJECT, message);
  }

  /** A record that cannot be converted counts as none. */
  private lastRendered(live: StoredObject): JsonObject {
    const record = lastRenderedOf(live);
    if (!record) return {};
    try {
      return this.admission.convert(record as Manifest, live.apiVersion);
    } catch {
      return {};
    }
  }

  private ownersOf(live: StoredObject | undefined): JsonObject[] {
    const { apiVersion, kind, metadata } = this.cluster;
    const { name, uid } = metadata;
    const owners = live?.metadata.ownerReferences ?? [];
    const ours = owners.find((owner) => owner.uid === uid && owner.controller);
    const others = owners.filter((owner) => owner.kind !== kind);
    return [
      { ...(ours ?? { apiVersion, kind, name, uid, controller: true }) },
      ...others.map(({ controller: _controller, ...owner }) => owner),
    ];
  }
}

function nameTaken({ metadata, spec }: Cluster, live: StoredObject): Blocked {
  const claims = [
    live.metadata.labels?.[CLUSTER_NAME],
    clusterNameOf(live),
    ...owningClusters(live),
  ];
  const other = claims.find((claim) => claim !== undefined && claim !== metadata.name);
  const whose = other ? `belongs to Cluster ${other}` : `lacks the label ${TOPOLOGY_OWNED}`;
  const advice =
    spec.infrastructureRef?.kind === live.kind
      ? "remove spec.infrastructureRef, and whatever else was copied from another Cluster"
      : "give this Cluster or its worker another name";
  // Retry on a timer: deleting the other object does not wake this Cluster.
  return new Blocked("NameTaken", `${describeKey(keyOf(live))} exists and ${whose}; ${advice}`, {
    retries: true,
  });
}
