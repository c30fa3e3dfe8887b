import { CLOUDS } from "../../../azure/client/clouds.ts";
import { idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { publicIp } from "../../../azure/types/public-ip.ts";
import type { DefaultedPublicIP } from "../schema.ts";
import { clusterGroupId, placementOf, tagsOf, type PlanInput } from "./input.ts";
import { unmetAddressFields } from "./unmet-fields.ts";

export function planPublicIp(
  input: PlanInput,
  { name, dnsName, ipTags }: DefaultedPublicIP,
  wantedZones?: string[],
): PlannedResource {
  const declaredDnsName = dnsName === defaultDnsName(input, name) ? undefined : dnsName;
  // An edge zone is one site, with no availability zones in it.
  const regional = input.spec.extendedLocation ? [] : input.zones;
  const zones = wantedZones?.length ? wantedZones : regional;
  return {
    type: publicIp,
    id: idIn(clusterGroupId(input), publicIp, name),
    prerequisites: [clusterGroupId(input)],
    unmetFields: (actual) => unmetAddressFields({ name, ipTags, dnsName: declaredDnsName }, actual),
    desired: {
      ...placementOf(input),
      tags: tagsOf(input, { name }),
      sku: { name: "Standard" },
      zones: zones.length > 0 ? zones : undefined,
      properties: {
        publicIPAddressVersion: "IPv4",
        publicIPAllocationMethod: "Static",
        dnsSettings: dnsName ? { domainNameLabel: dnsName.split(".")[0] } : undefined,
        ipTags: ipTags?.map(({ type, tag }) => ({ ipTagType: type, tag })),
      },
    },
  };
}

/** For a NAT gateway or a bastion host, which stay in the region when the cluster is at its edge. */
export function planRegionalIp(
  input: PlanInput,
  ip: DefaultedPublicIP,
  zones?: string[],
): PlannedResource {
  const planned = planPublicIp(input, ip, zones);
  return { ...planned, desired: { ...planned.desired, extendedLocation: undefined } };
}

const MAX_DNS_LABEL = 63;

/** CAPZ's name for the API server, which the hash makes unique within a region. */
export function defaultDnsName({ spec, clusterName }: PlanInput, ipName: string): string {
  const hash = fnv1a(`${spec.subscriptionID}/${spec.resourceGroup}/${ipName}`).toString(16);
  const { dnsSuffix } = CLOUDS[spec.azureEnvironment];
  // A Cluster's name may be longer than Azure's label, hold dots, or start with a digit.
  const stem = clusterName.replaceAll(".", "-").replace(/^\d/, "k$&");
  const label = `${stem.slice(0, MAX_DNS_LABEL - hash.length - 1)}-${hash}`;
  return `${label}.${spec.location}.${dnsSuffix}`.toLowerCase();
}

function fnv1a(text: string): number {
  const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193);
  return Buffer.from(text).reduce(mix, 0x811c9dc5) >>> 0;
}
