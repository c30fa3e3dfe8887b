import { setTimeout } from "node:timers/promises";
import { ownersFirst } from "../../../shared/model/import/order.ts";
import { groupOf, type Manifest, type StoredObject } from "../../../shared/model/object.ts";
import { pluralOf } from "../../../shared/model/provider-kinds.ts";
import type { KubeCluster } from "../../support/kube-cluster.ts";
import { reactionsTo, type Held } from "./source-controllers.ts";

/** A fixture's objects on a real kube-apiserver, with a stand-in for the controllers. */
export class RealSource {
  /** One object of each kind. */
  private kinds: Manifest[] = [];

  constructor(private readonly kube: KubeCluster) {}

  async fill(given: readonly StoredObject[]) {
    const objects = [...new Map(given.map((each) => [each.metadata.uid, each])).values()];
    this.kinds = [...new Map(objects.map((each) => [each.kind, each])).values()];
    await Promise.all(this.kinds.map((each) => this.define(each)));
    for (const name of new Set(objects.map(({ metadata }) => metadata.namespace))) {
      if (name !== "default")
        await this.kube.request("POST", "/api/v1/namespaces", { metadata: { name } });
    }
    const uids = new Map<string, string>();
    for (const { status, ...object } of ownersFirst(objects)) {
      const { uid, resourceVersion: _, ownerReferences = [], ...metadata } = object.metadata;
      const owners = ownerReferences.map((owner) => ({ ...owner, uid: uids.get(owner.uid) }));
      const sent = { ...object, metadata: { ...metadata, ownerReferences: owners } };
      const path = collectionOf(object, metadata.namespace);
      const created = await this.kube.request("POST", `${path}?fieldValidation=Strict`, sent);
      uids.set(uid, created.metadata.uid);
      // A create gives every field to its sender.
      const { managedFields } = metadata;
      if (managedFields) await this.patch(created, { metadata: { managedFields } });
      if (status) await this.patch(created, { status });
    }
    await this.reconcile();
  }

  async objects(): Promise<Held[]> {
    const lists = this.kinds.map(async ({ apiVersion, kind, metadata }) => {
      const { items } = await this.kube.request(
        "GET",
        collectionOf({ apiVersion, kind, metadata }),
      );
      return items.map((item: Held) => ({ ...item, apiVersion, kind }));
    });
    // The API server goes on writing ConfigMaps of its own.
    return (await Promise.all(lists))
      .flat()
      .filter(({ metadata }) => !metadata.namespace.startsWith("kube-"));
  }

  patch(object: Manifest, patch: Held) {
    const path = `${collectionOf(object, object.metadata.namespace)}/${object.metadata.name}`;
    return this.kube.request("PATCH", patch.status ? `${path}/status` : path, patch);
  }

  async reconcile() {
    for (const [object, patch] of reactionsTo(await this.objects()))
      await this.patch(object, patch);
  }

  /** Its controllers run until this has ended, and then look once more. */
  async during<T>(work: Promise<T>): Promise<T> {
    const ended = Promise.allSettled([work]);
    do await this.reconcile();
    while (!(await Promise.race([ended, setTimeout(2500)])));
    await this.reconcile();
    return work;
  }

  private async define({ apiVersion, kind }: Manifest) {
    const [group, plural] = [groupOf(apiVersion), pluralOf(kind)];
    const version = apiVersion.slice(group.length + 1);
    if (group)
      await this.kube.defineKind(`${group}_${plural}.yaml`, { group, version, kind, plural });
  }
}

function collectionOf({ apiVersion, kind }: Manifest, namespace?: string) {
  const root = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  return `${root}${namespace ? `/namespaces/${namespace}` : ""}/${pluralOf(kind)}`;
}
