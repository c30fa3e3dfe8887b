import { asStored } from "../../model/json/json-values.ts";
import type { Metadata } from "../../model/object.ts";
import { defaultBastion } from "./defaults/bastion.ts";
import { keptId } from "./defaults/ids.ts";
import { defaultLoadBalancers } from "./defaults/load-balancers.ts";
import { withNamesFromIds } from "./defaults/names-from-ids.ts";
import { VNET_RANGE } from "./defaults/numbering.ts";
import { defaultSubnets } from "./defaults/subnets.ts";
import type {
  AzureClusterSpec,
  DefaultedNetworkSpec,
  DefaultedSpec,
  DefaultedVnet,
} from "./schema.ts";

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
      vnet: withClusterGroup(
        cluster,
        defaultVnet(cluster, networkSpec.vnet, before?.vnet),
        previous,
      ),
      subnets,
      apiServerLB,
      nodeOutboundLB,
      controlPlaneOutboundLB,
      privateDNSZoneName: networkSpec.privateDNSZoneName ?? keptZoneName(apiServerLB, before),
    },
  });
}

function defaultVnet(
  cluster: { name: string; resourceGroup: string },
  vnet: NonNullable<AzureClusterSpec["networkSpec"]>["vnet"] = {},
  previous?: DefaultedVnet,
): DefaultedVnet {
  const name = vnet.name ?? previous?.name ?? `${cluster.name}-vnet`;
  return {
    ...vnet,
    id: keptId({ id: vnet.id, name }, previous),
    name,
    resourceGroup: vnet.resourceGroup ?? previous?.resourceGroup ?? cluster.resourceGroup,
    cidrBlocks: vnet.cidrBlocks?.length ? vnet.cidrBlocks : (previous?.cidrBlocks ?? [VNET_RANGE]),
    peerings: vnet.peerings?.map((peering) => ({
      ...peering,
      resourceGroup: peering.resourceGroup ?? cluster.resourceGroup,
    })),
  };
}

/** Moves the default VNet, if it is not built yet, when the cluster's resource group is edited. */
function withClusterGroup(
  { name, resourceGroup }: { name: string; resourceGroup: string },
  vnet: DefaultedVnet,
  previous: DefaultedSpec | undefined,
): DefaultedVnet {
  const isUnbuiltDefault = vnet.name === `${name}-vnet` && vnet.id === undefined;
  const follows = isUnbuiltDefault && vnet.resourceGroup === previous?.resourceGroup;
  return follows ? { ...vnet, resourceGroup } : vnet;
}

function keptZoneName(
  apiServerLB: DefaultedNetworkSpec["apiServerLB"],
  previous: DefaultedNetworkSpec | undefined,
): string | undefined {
  return apiServerLB?.type === "Internal" ? previous?.privateDNSZoneName : undefined;
}

type Endpoint = AzureClusterSpec["controlPlaneEndpoint"];

function keptEndpoint(given: Endpoint, previous: Endpoint): Endpoint {
  const host = given?.host ?? previous?.host;
  const port = given?.port ?? previous?.port;
  return host || port ? { host, port } : undefined;
}
