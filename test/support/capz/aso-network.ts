import type { StoredObject } from "../../../shared/model/object.ts";
import { groupId } from "../manifests.ts";
import type { CapzArm } from "./arm.ts";
import { armVersionOf, asoObject, lastAppliedTags, type AsoKind } from "./aso.ts";
import { LOCATION } from "./network-spec.ts";
import { capzTags } from "./objects.ts";

interface Context {
  cluster: string;
  controller: StoredObject;
  additionalTags?: Record<string, string> | undefined;
}

export interface AsoResource {
  kind: AsoKind;
  id: string;
  /** The ASO object's. Default: the resource's. */
  name?: string;
  parent?: StoredObject;
  body: { properties?: object; [field: string]: unknown };
  /** It was there before the cluster, with no tag of CAPZ's. */
  isBrought?: boolean | undefined;
}

/** Makes resources the way that CAPZ has Azure Service Operator make them, and keeps the objects. */
export class AsoResources {
  readonly objects: StoredObject[] = [];

  constructor(
    private readonly arm: CapzArm,
    private readonly context: Context,
  ) {}

  async put({ kind, id, name, parent, body: sent, isBrought }: AsoResource) {
    const { cluster, controller, additionalTags } = this.context;
    const body = await this.arm.put(id, armVersionOf(kind), sent);
    const { properties, ...envelope } = sent;
    const object = asoObject({
      kind,
      name: (name ?? body.name).toLowerCase(),
      cluster,
      controller,
      parent,
      body,
      spec: withReferences({ ...envelope, ...properties }),
      policy: isBrought ? "skip" : "manage",
      // CAPZ keeps the tags of these kinds in step with the spec. The others keep their first ones.
      annotations: /^(ResourceGroup|ManagedCluster)/.test(kind)
        ? lastAppliedTags(additionalTags)
        : {},
    });
    this.objects.push(object);
    return object;
  }

  group(name: string, isBrought = false) {
    const body = { location: LOCATION, tags: this.commonTags(name, isBrought) };
    return this.put({ kind: "ResourceGroup", id: groupId(name), body, isBrought });
  }

  vnet(id: string, addressPrefixes: string[], parent: StoredObject, isBrought = false) {
    const tags = this.commonTags(id.split("/").at(-1)!, isBrought);
    const body = { location: LOCATION, tags, properties: { addressSpace: { addressPrefixes } } };
    return this.put({ kind: "VirtualNetwork", id, parent, body, isBrought });
  }

  subnet(id: string, properties: object, parent: StoredObject, isBrought = false) {
    const name = `${parent.metadata.name}-${id.split("/").at(-1)}`;
    const kind = "VirtualNetworksSubnet";
    return this.put({ kind, id, name, parent, body: { properties }, isBrought });
  }

  private commonTags(name: string, isBrought: boolean) {
    const { cluster, additionalTags } = this.context;
    if (isBrought) return { team: "network" };
    return capzTags(cluster, { name, role: "common" }, additionalTags);
  }
}

/** Where ARM has `{id}`, an ASO spec has a reference. */
function withReferences(spec: object): object {
  return JSON.parse(JSON.stringify(spec), (_, value) =>
    typeof value?.id === "string" ? { reference: { armId: value.id } } : value,
  );
}
