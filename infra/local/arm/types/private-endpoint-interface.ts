import type { Resource, Root } from "../state/model.ts";
import { lastSegment } from "../state/resource-id.ts";
import { guidFrom } from "../state/state.ts";
import { assignAddresses, type IpConfiguration } from "./ip-configuration.ts";
import { networkInterface } from "./network-interface.ts";
import type { Link, ResourceContext } from "./resource-type.ts";

type EndpointProperties = {
  subnet: Link;
  ipConfigurations: { properties: { privateIPAddress: string } }[];
  networkInterfaces: [Link];
};

/** The network interface that Azure makes for a new endpoint. Throws if an address is refused. */
export function createInterfaceFor(endpoint: Root, state: ResourceContext["state"]): Root {
  const { subnet, ipConfigurations, networkInterfaces } = endpoint.properties as EndpointProperties;
  const [{ id }] = networkInterfaces;
  const fixed = ipConfigurations.map(({ properties }) => properties.privateIPAddress);
  const addresses = fixed.length > 0 ? fixed : [undefined];
  const children = addresses.map((privateIPAddress, index): Resource<IpConfiguration> => {
    const name = `privateEndpointIpConfig.${guidFrom(id + index)}`;
    const privateIPAllocationMethod = privateIPAddress === undefined ? "Dynamic" : "Static";
    return {
      id: `${id}/ipConfigurations/${name}`,
      name,
      type: `${networkInterface.name}/ipConfigurations`,
      state: "Succeeded",
      properties: { privateIPAddress, privateIPAllocationMethod, subnet },
    };
  });
  const { location, extendedLocation } = endpoint.envelope;
  const root: Root = {
    id,
    name: lastSegment(id),
    type: networkInterface.name,
    state: "Succeeded",
    envelope: { location, extendedLocation, managedBy: endpoint.id },
    properties: { privateEndpoint: { id: endpoint.id } },
    etag: "",
    guid: guidFrom(endpoint.guid),
    children,
  };
  for (const child of children) assignAddresses(child, { root, state, apiVersion: "" });
  return root;
}
