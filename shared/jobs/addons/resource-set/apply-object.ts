import { Blocked } from "../../../engine/blocked.ts";
import { KubeError, type Collection, type KubeClient } from "../../../kube/client.ts";
import type { ServedKind } from "../../../kube/client.ts";
import type { Manifest } from "../../../model/object.ts";
import { patchTowards, withAppliedFields } from "./applied-fields.ts";

export const UNKNOWN_KIND = "UnknownKind";

/** Writes objects of any kind to a workload cluster, for the length of one phase. */
export class ObjectApplier {
  private readonly served = new Map<string, ServedKind[]>();

  constructor(private readonly client: KubeClient) {}

  /** Creates the object. One that exists is patched if `updates`, and otherwise left as it is. */
  async apply(given: Manifest, { updates }: { updates: boolean }): Promise<void> {
    const collection = await this.collectionOf(given);
    const manifest = { ...given, metadata: { ...given.metadata, namespace: collection.namespace } };
    const live = await this.client.get(collection, manifest.metadata.name);
    if (!live)
      await this.client.create(collection, updates ? withAppliedFields(manifest) : manifest);
    else if (updates) await this.client.patch(collection, live, patchTowards(manifest, live));
  }

  private async collectionOf({ apiVersion, kind, metadata }: Manifest): Promise<Collection> {
    const find = (): ServedKind | undefined =>
      this.served.get(apiVersion)?.find((each) => each.kind === kind);
    // A kind that was missing may have come since, with a CustomResourceDefinition.
    if (!find()) this.served.set(apiVersion, await this.client.servedKinds(apiVersion));
    const found = find();
    if (!found) {
      const message = `the cluster does not serve ${kind} in ${apiVersion}; add its CustomResourceDefinition, or correct the apiVersion`;
      throw new Blocked(UNKNOWN_KIND, message, { severity: "Warning", retries: true });
    }
    const { plural, namespaced } = found;
    return {
      apiVersion,
      plural,
      ...(namespaced && { namespace: metadata.namespace || "default" }),
    };
  }
}

/** Whether the cluster did not answer at all, so that there is no point in trying the next object. */
export function isOutage(error: unknown): boolean {
  return error instanceof KubeError && error.status === undefined;
}
