import { isDeepStrictEqual } from "node:util";
import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { isImported } from "../../../model/annotations.ts";
import { textAt } from "../../../model/json/json-values.ts";
import { describeKey, groupOf, keyOf, sameKey } from "../../../model/object.ts";
import type { ObjectKey, StoredObject } from "../../../model/object.ts";
import { CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import type { ClassModel, TemplateRef, TopologyModel, WorkerTopology } from "../model.ts";
import { entryOf, type WorkerType } from "../worker-types.ts";
import { isCopyName } from "../render/names.ts";
import type { AdoptedCopies, AdoptedCopy } from "../render/rendering.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import {
  lastRenderedOf,
  belongsTo,
  deploymentOf,
  isRendered,
  isUsedByAnother,
} from "./cluster-objects.ts";
import type { ClusterObjects } from "./cluster-objects.ts";
import { renderedAtSource } from "./imported.ts";
import { covers } from "./merge.ts";
import { hasMachines } from "./provider-reports.ts";
import { isSameUpstream } from "./upstream-form.ts";

// Cluster API gives a topology's objects random names, and finds them by their labels.

type Type = Pick<ObjectKey, "group" | "kind">;

export interface Workers {
  /** By topology name, with those that the topology has dropped. */
  byName: Map<string, StoredObject>;
  /** Empty workers that Slipway created just before the ones to adopt were applied. */
  superseded: StoredObject[];
  /** Extra workers labelled for an entry whose worker has machines. They are left alone. */
  duplicates: StoredObject[];
}

/** Finds the objects that exist for a topology's parts, whoever made them. */
export class Adoption {
  constructor(
    private readonly cluster: Cluster,
    private readonly related: ClusterObjects,
    private readonly objects: ObjectReader,
  ) {}

  /** The infrastructure cluster or control plane of a Cluster that has no reference to one. */
  async findMadeFrom({ apiVersion, kind }: TemplateRef): Promise<StoredObject | undefined> {
    const type = { group: groupOf(apiVersion), kind: kind.replace(/Template$/, "") };
    const own = this.related.children.find((each) => isOfType(each, type) && isRendered(each));
    if (own) return own;
    const free: StoredObject[] = [];
    for (const each of await this.labelled(type)) {
      if (!(await isUsedByAnother(this.cluster, each, this.objects))) free.push(each);
    }
    return onlyOne(free, `remove the label ${CLUSTER_NAME} from all but one`);
  }

  async workers(type: WorkerType, entries: WorkerTopology[]): Promise<Workers> {
    const { children, labelled } = this.related;
    const isOfKind = ({ kind }: StoredObject): boolean => kind === type.kind;
    const owned = children.filter(isOfKind);
    const byName = new Map(owned.map((each) => [entryOf(type, each) ?? "", each]));
    const found: Workers = { byName, superseded: [], duplicates: [] };
    const all = entries.every(({ name }) => byName.has(name))
      ? [...owned, ...labelled.filter(isOfKind)]
      : await this.labelled({ group: "cluster.x-k8s.io", kind: type.kind });

    for (const { name } of entries) {
      const matches = all.filter((each) => entryOf(type, each) === name);
      const own = matches.filter(isRendered).find(isInUse) ?? matches.find(isRendered);
      const others = matches.filter((each) => !isRendered(each) && !isBeingDeleted(each));
      if (own && isInUse(own)) {
        byName.set(name, own);
        found.duplicates.push(...others);
        continue;
      }
      const other = onlyOne(others, `remove the label ${type.label} from all but one`);
      const chosen = other ?? own ?? matches[0];
      if (chosen) byName.set(name, chosen);
      if (own && other) found.superseded.push(own);
    }
    return found;
  }

  /** The template copies in use that Cluster API named, which are adopted under those names. */
  async copies(
    clusterClass: ClassModel,
    topology: TopologyModel,
    controlPlane: StoredObject | undefined,
    deployments: Map<string, StoredObject>,
  ): Promise<AdoptedCopies> {
    const taken = new Set<string>();
    const copy = async (
      ref: TemplateRef | undefined,
      name: string | undefined,
      deployment?: string,
    ): Promise<AdoptedCopy | undefined> => {
      if (!ref || !name || isCopyName(name)) return undefined;
      const { namespace } = keyOf(this.cluster);
      const key = { group: groupOf(ref.apiVersion), kind: ref.kind, namespace, name };
      const live = await this.objects.get(key);
      if (!live || !this.isLabelled(live) || isBeingDeleted(live)) return undefined;
      if ((deploymentOf(live) ?? deployment) !== deployment) return undefined;
      if (taken.has(describeKey(key))) return undefined;
      taken.add(describeKey(key));
      return { name, matchesSpec: (spec) => matchesSpec(live, spec) };
    };

    const adopted: AdoptedCopies = {
      controlPlane: await copy(
        clusterClass.controlPlane.machineTemplate,
        textAt(controlPlane, "spec.machineTemplate.infrastructureRef.name") ??
          textAt(controlPlane, "spec.machineTemplate.spec.infrastructureRef.name"),
      ),
      deployments: new Map(),
    };
    for (const { name, class: className } of topology.deployments) {
      const ofClass = clusterClass.deployments.find((each) => each.class === className);
      const named = (field: string): string | undefined =>
        textAt(deployments.get(name), `spec.template.spec.${field}.name`);
      adopted.deployments.set(name, {
        machine: await copy(ofClass?.machineTemplate, named("infrastructureRef"), name),
        bootstrap: await copy(ofClass?.bootstrapTemplate, named("bootstrap.configRef"), name),
      });
    }
    return adopted;
  }

  /** The first release did not index objects by their labels, so the likely names are read too. */
  private async labelled(type: Type): Promise<StoredObject[]> {
    const { children, labelled } = this.related;
    const found = [...children, ...labelled].filter((each) => isOfType(each, type));
    const { namespace, name: namePrefix } = keyOf(this.cluster);
    for await (const other of this.objects.list?.({ ...type, namespace, namePrefix }) ?? []) {
      const isKnown = found.some((each) => sameKey(keyOf(each), keyOf(other)));
      if (!isKnown && this.isLabelled(other)) found.push(other);
    }
    return found;
  }

  private isLabelled(object: StoredObject): boolean {
    return object.metadata.labels?.[CLUSTER_NAME] !== undefined && belongsTo(this.cluster, object);
  }
}

/** Whether a template has this spec. One that Cluster API stored may have defaults added. */
function matchesSpec(template: StoredObject, spec: unknown): boolean {
  const last = lastRenderedOf(template);
  if (last && !isImported(template)) return isDeepStrictEqual(last["spec"], spec);
  if (last) return isSameUpstream(template, last["spec"], spec);
  if (isImported(template) && isSameUpstream(template, template["spec"], spec)) return true;
  const dropsNothing = isDeepStrictEqual(renderedAtSource(template, { spec })["spec"], spec);
  return dropsNothing && covers(template["spec"], spec, true);
}

function isOfType(object: StoredObject, { group, kind }: Type): boolean {
  return object.kind === kind && groupOf(object.apiVersion) === group;
}

function isInUse(worker: StoredObject): boolean {
  return hasMachines(worker) || Boolean(worker.metadata.finalizers?.length);
}

function isBeingDeleted({ metadata }: StoredObject): boolean {
  return metadata.deletionTimestamp !== undefined;
}

function onlyOne(candidates: StoredObject[], advice: string): StoredObject | undefined {
  if (candidates.length <= 1) return candidates[0];
  const names = candidates.map((each) => describeKey(keyOf(each))).join(", ");
  throw new Blocked("AmbiguousObject", `${names} are labelled as the same part; ${advice}`, {
    retries: true,
  });
}
