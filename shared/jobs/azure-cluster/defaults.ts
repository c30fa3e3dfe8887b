import { asStored } from "../../model/json/json-values.ts";
import type { Metadata } from "../../model/object.ts";
import { defaultBastion } from "./defaults/bastion.ts";
import { keptId } from "./defaults/ids.ts";
import { defaultLoadBalancers } from "./defaults/load-balancers.ts";
import { withNamesFromIds } from "./defaults/names-from-ids.ts";
import { VNET_RANGE } from "./defaults/numbering.ts";
import { defaultSubnets } from "./defaults/subnets.ts";
import type { AzureClusterSpec, DefaultedSpec, DefaultedVnet } from "./schema.ts";

/**
 * Fills in CAPZ's defaults. A name, range or id that the spec leaves out keeps its previous value,
 * so that applying the same file again changes nothing.
 */
export function defaultSpec(
  { metadata, spec }: { metadata: Metadata; spec: AzureClusterSpec },
  previous?: DefaultedSpec,
): DefaultedSpec {
  const { name, namespace = "default" } = metadata;
  const { identityRef, location } = spec;
  const resourceGroup = spec.resourceGroup ?? previous?.resourceGroup ?? name;
  const controlPlaneEnabled = spec.controlPlaneEnabled ?? previous?.controlPlaneEnabled ?? true;
  const cluster = { name, location, resourceGroup, controlPlaneEnabled };
  const before = previous?.networkSpec;
  const networkSpec = withNamesFromIds(spec.networkSpec ?? {}, before);

  const azureBastion = defaultBastion(
    cluster,
    spec.bastionSpec?.azureBastion,
    previous?.bastionSpec?.azureBastion,
  );
  const subnets = defaultSubnets(cluster, {
    declared: networkSpec.subnets ?? [],
    previous: before?.subnets ?? [],
    reserved: azureBastion?.subnet.cidrBlocks ?? [],
  });
  const { apiServerLB, nodeOutboundLB, controlPlaneOutboundLB } = defaultLoadBalancers(
    cluster,
    { ...networkSpec, subnets },
    before,
  );
  const keptZoneName = apiServerLB?.type === "Internal" ? before?.privateDNSZoneName : undefined;

  return asStored({
    ...spec,
    resourceGroup,
    controlPlaneEnabled,
    azureEnvironment: spec.azureEnvironment ?? previous?.azureEnvironment ?? "AzurePublicCloud",
    identityRef: { ...identityRef, namespace: identityRef.namespace ?? namespace },
    controlPlaneEndpoint: keptEndpoint(spec.controlPlaneEndpoint, previous?.controlPlaneEndpoint),
    bastionSpec: azureBastion && { azureBastion },
    networkSpec: {
      ...networkSpec,
      vnet: defaultVnet(cluster, networkSpec.vnet, previous),
      subnets,
      apiServerLB,
      nodeOutboundLB,
      controlPlaneOutboundLB,
      privateDNSZoneName: networkSpec.privateDNSZoneName ?? keptZoneName,
    },
  });
}

function defaultVnet(
  cluster: { name: string; resourceGroup: string },
  vnet: NonNullable<AzureClusterSpec["networkSpec"]>["vnet"] = {},
  stored?: DefaultedSpec,
): DefaultedVnet {
  const previous = stored?.networkSpec.vnet;
  const name = vnet.name ?? previous?.name ?? `${cluster.name}-vnet`;
  const id = keptId({ id: vnet.id, name }, previous);
  const group = vnet.resourceGroup ?? previous?.resourceGroup ?? cluster.resourceGroup;
  // The default VNet, if it is not built yet, moves when the cluster's resource group is edited.
  const isUnbuiltDefault = name === `${cluster.name}-vnet` && id === undefined;
  const follows = isUnbuiltDefault && group === stored?.resourceGroup;
  return {
    ...vnet,
    id,
    name,
    resourceGroup: follows ? cluster.resourceGroup : group,
    cidrBlocks: vnet.cidrBlocks?.length ? vnet.cidrBlocks : (previous?.cidrBlocks ?? [VNET_RANGE]),
    peerings: vnet.peerings?.map((peering) => ({
      ...peering,
      resourceGroup: peering.resourceGroup ?? cluster.resourceGroup,
    })),
  };
}

type Endpoint = AzureClusterSpec["controlPlaneEndpoint"];

function keptEndpoint(given: Endpoint, previous: Endpoint): Endpoint {
  const host = given?.host ?? previous?.host;
  const port = given?.port ?? previous?.port;
  return host || port ? { host, port } : undefined;
}
