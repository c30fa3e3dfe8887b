import { z } from "zod";
import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader, ObjectWriter } from "../../../engine/pipeline.ts";
import { reviseOrBlock } from "../../../engine/writes/object-writer.ts";
import {
  CLONED_FROM_GROUP_KIND,
  CLONED_FROM_NAME,
  CLUSTER_NAME,
} from "../../../model/cluster-api/labels.ts";
import { textMap } from "../../../model/fields.ts";
import { asStored, textAt, valueAt } from "../../../model/json/json-values.ts";
import { describeKey, groupOf, keyOf } from "../../../model/object.ts";
import type { Manifest, ObjectKey, StoredObject } from "../../../model/object.ts";
import { inheriting, withoutSlipways, type LabelsAndAnnotations } from "./inherit.ts";
import { CLUSTER_API, type InPlaceSettings } from "./model.ts";
import { childMetadata, isControlledBy } from "./ownership.ts";

export const NAME_TAKEN = "NameTaken";

export interface NewMachine extends LabelsAndAnnotations {
  name: string;
  owner: StoredObject;
  cluster: StoredObject;
  version: string | undefined;
  failureDomain?: string | undefined;
  infrastructureTemplate: ObjectKey;
  /** `apiVersion` is the KubeadmConfig's, of which only the version counts. */
  bootstrap:
    { template: ObjectKey } | { spec: unknown; apiVersion: string } | { dataSecretName: string };
  settings?: InPlaceSettings | undefined;
}

/** An AzureMachine or a KubeadmConfig, before it has a name and an owner. */
interface Part extends LabelsAndAnnotations {
  apiVersion: string;
  kind: string;
  spec: unknown;
}

const templateMetadata = z
  .object({ labels: textMap.optional(), annotations: textMap.optional() })
  .catch({});

/**
 * Makes a Machine, its AzureMachine and its KubeadmConfig, or whichever of them a crash left unmade.
 * The caller stores the name first, and calls this until it has returned once. Throws Blocked,
 * before it writes anything, if a template is missing or an object would be refused.
 */
export async function createMachine(
  { objects }: { objects: ObjectWriter },
  wanted: NewMachine,
): Promise<StoredObject> {
  const key = { ...keyOf(wanted.owner), group: CLUSTER_API, kind: "Machine", name: wanted.name };
  const live = await objects.get(key);
  if (live && !isControlledBy(live, wanted.owner)) throw nameTaken(key);
  // A VM that has existed is never made again.
  if (live && (live.metadata.deletionTimestamp || textAt(live, "spec.providerID"))) return live;

  const [infrastructure, config] = await Promise.all([
    clone(objects, wanted.infrastructureTemplate),
    bootstrapPart(objects, wanted.bootstrap),
  ]);
  const manifest = machineManifest(wanted, infrastructure, config);
  const draft = live ?? reviseOrBlock(objects.admission, manifest);
  const missing: Part[] = [];
  for (const part of config ? [config, infrastructure] : [infrastructure]) {
    const drafted = partManifest(part, wanted, draft);
    const existing = await objects.get(keyOf(drafted));
    if (existing && !(live && isControlledBy(existing, live))) throw nameTaken(keyOf(existing));
    if (existing) continue;
    reviseOrBlock(objects.admission, drafted);
    missing.push(part);
  }

  const machine = live ?? (await objects.apply(manifest));
  const parts = missing.map((part) => partManifest(part, wanted, machine));
  for (const part of parts) await objects.apply(part);
  // A deletion that ended meanwhile did not see these.
  if (!(await objects.get(key))) {
    for (const part of parts) await objects.delete(keyOf(part), machine);
  }
  return machine;
}

function machineManifest(wanted: NewMachine, infrastructure: Part, config?: Part): Manifest {
  const { name, owner, cluster, version, failureDomain, bootstrap, settings } = wanted;
  const clusterName = cluster.metadata.name;
  const referenceTo = ({ apiVersion, kind }: Part): object => ({
    apiGroup: groupOf(apiVersion),
    kind,
    name,
  });
  return asStored({
    apiVersion: `${CLUSTER_API}/v1beta2`,
    kind: "Machine",
    metadata: inheriting(childMetadata(owner, name), {
      labels: { ...wanted.labels, [CLUSTER_NAME]: clusterName },
      annotations: wanted.annotations,
    }),
    spec: {
      clusterName,
      version,
      failureDomain,
      infrastructureRef: referenceTo(infrastructure),
      bootstrap: config ? { configRef: referenceTo(config) } : bootstrap,
      ...settings,
    },
  });
}

function partManifest(part: Part, wanted: NewMachine, machine: StoredObject): Manifest {
  const { apiVersion, kind, spec, labels, annotations } = part;
  const own = { ...childMetadata(machine, wanted.name), labels, annotations };
  const metadata = inheriting(own, {
    labels: { ...wanted.labels, [CLUSTER_NAME]: wanted.cluster.metadata.name },
    annotations: withoutSlipways(wanted.annotations),
  });
  return asStored({ apiVersion, kind, metadata, spec });
}

async function bootstrapPart(
  objects: ObjectReader,
  bootstrap: NewMachine["bootstrap"],
): Promise<Part | undefined> {
  if ("dataSecretName" in bootstrap) return undefined;
  if ("template" in bootstrap) return clone(objects, bootstrap.template);
  const apiVersion = `bootstrap.${CLUSTER_API}/${bootstrap.apiVersion.split("/").at(-1)}`;
  return { apiVersion, kind: "KubeadmConfig", spec: bootstrap.spec };
}

async function clone(objects: ObjectReader, key: ObjectKey): Promise<Part> {
  const template = await objects.get(key);
  if (!template) {
    const message = `${describeKey(key)} does not exist; apply it, or correct the reference to it`;
    throw new Blocked("TemplateNotFound", message);
  }
  const { labels, annotations } = templateMetadata.parse(
    valueAt(template, "spec.template.metadata"),
  );
  return {
    apiVersion: template.apiVersion,
    kind: key.kind.replace(/Template$/, ""),
    labels,
    annotations: {
      ...annotations,
      [CLONED_FROM_NAME]: key.name,
      [CLONED_FROM_GROUP_KIND]: `${key.kind}.${key.group}`,
    },
    spec: valueAt(template, "spec.template.spec") ?? {},
  };
}

function nameTaken(key: ObjectKey): Blocked {
  const message = `${describeKey(key)} exists and belongs to something else`;
  return new Blocked(NAME_TAKEN, message, { severity: "Warning", retries: true });
}
