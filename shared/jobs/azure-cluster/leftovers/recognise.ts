import type { ArmBody } from "../../../azure/client/arm.ts";
import { nameOf, sameId, topLevelIdOf } from "../../../azure/client/resource-id.ts";
import { sameName } from "../../../azure/network/names.ts";
import { idsAt, listAt } from "../../../azure/reconcile/diff/body.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { TAG_PREFIX } from "../plan/input.ts";

// How cloud-provider-azure and the disk CSI driver mark what they make. All of this is pure.

/** Each tag's name, and the one that older releases wrote. */
const CLUSTER_TAGS = ["k8s-azure-cluster-name", "kubernetes-cluster-name"];
const SERVICE_TAGS = ["k8s-azure-service", "service"];
const VOLUME_TAG = "kubernetes.io-created-for-pv-name";
const CLAIM_TAGS = [
  "kubernetes.io-created-for-pvc-namespace",
  "kubernetes.io-created-for-pvc-name",
];

/** A Service's frontend is named "a" and the Service's uid, cut to 32 characters, then any suffix. */
const SERVICE_FRONTEND = /^a[\da-f]{31}/i;
const FRONTENDS = "properties.frontendIPConfigurations";
const INTERNAL = "-internal";

export interface ClusterMarks {
  name: string;
  /** azure.json's loadBalancerName, which takes the place of the cluster's name. */
  loadBalancerName: string | undefined;
  vnetId: string;
  /** The subnets that this cluster made, and that no other uses. */
  ownSubnets: string[];
}

/** The provider tags no address that a user brought, and itself spares one with no Service's name. */
export function isServiceAddress(address: ArmBody, clusterName: string): boolean {
  return (
    tagOf(address, CLUSTER_TAGS) === clusterName &&
    Boolean(tagOf(address, SERVICE_TAGS)) &&
    !isTaggedForAnother(address, clusterName)
  );
}

/** The provider puts no cluster's name on a load balancer, so its name and its contents must tell. */
export function isServiceLoadBalancer(
  body: ArmBody,
  cluster: ClusterMarks,
  addresses: ArmBody[],
): boolean {
  const name = nameOf(body.id ?? "");
  const frontends = listAt(body, FRONTENDS);
  const subnets = subnetsOf(body);
  const base = cluster.loadBalancerName ?? cluster.name;
  const isNamedForUs = sameName(name, base) || sameName(name, base + INTERNAL);
  // Whatever name the provider was given for the cluster, nobody else's Services are in our subnets.
  const isInOwnSubnets =
    name.endsWith(INTERNAL) &&
    subnets.length > 0 &&
    subnets.every((id) => cluster.ownSubnets.some((own) => sameId(own, id)));
  const attached = addresses.filter(({ id = "" }) =>
    addressesOf(body).some((used) => sameId(used, id)),
  );
  return (
    (isNamedForUs || isInOwnSubnets) &&
    frontends.length > 0 &&
    frontends.every((frontend) => SERVICE_FRONTEND.test(frontend.name ?? "")) &&
    subnets.every((id) => sameId(topLevelIdOf(id), cluster.vnetId)) &&
    // This cluster's machines have gone by now, so a member is someone else's.
    loadBalancer.users?.(body).length === 0 &&
    ![body, ...attached].some((each) => isTaggedForAnother(each, cluster.name))
  );
}

export function subnetsOf(body: ArmBody): string[] {
  return listAt(body, FRONTENDS).flatMap((frontend) => idsAt(frontend, "properties.subnet"));
}

/** `volume pvc-1 (claim shop/orders)`, or undefined for a disk that is no volume's. */
export function volumeOf(disk: ArmBody): string | undefined {
  const volume = tagOf(disk, [VOLUME_TAG]);
  const claim = CLAIM_TAGS.flatMap((name) => tagOf(disk, [name]) ?? []).join("/");
  return volume && `volume ${volume}${claim && ` (claim ${claim})`}`;
}

function addressesOf(body: ArmBody): string[] {
  return listAt(body, FRONTENDS).flatMap((each) => idsAt(each, "properties.publicIPAddress"));
}

function isTaggedForAnother(body: ArmBody, clusterName: string): boolean {
  const prefix = `${TAG_PREFIX}cluster_`;
  const owners = Object.keys(body.tags ?? {})
    .filter((name) => name.toLowerCase().startsWith(prefix))
    .map((name) => name.slice(prefix.length));
  return [...owners, tagOf(body, CLUSTER_TAGS) ?? clusterName].some(
    (owner) => !sameName(owner, clusterName),
  );
}

function tagOf({ tags = {} }: ArmBody, names: string[]): string | undefined {
  const entries = Object.entries(tags);
  return names.flatMap((name) => entries.find(([key]) => sameName(key, name))?.[1] ?? [])[0];
}
