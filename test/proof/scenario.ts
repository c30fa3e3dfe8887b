import { sameId } from "../../shared/azure/client/resource-id.ts";
import { azureCluster, groupId, networkId, ownerTag } from "../support/manifests.ts";
import { World } from "../support/world.ts";

/** Whose group and VNet the cluster is built in, which decides how it is deleted. */
export const SITES = [
  "own group",
  "own group with a stranger",
  "own group, private",
  "shared group",
  "shared VNet",
] as const;
export type Site = (typeof SITES)[number];

/** What a user can vary in the spec. */
export interface Wish {
  tag: string;
  /** A rule in the nodes' security group for each. */
  ports: number[];
  extraSubnet: boolean;
  extraRange: boolean;
  /** A peering and a private endpoint, which only a private cluster has. */
  connected?: boolean;
}

export const PLAIN: Wish = { tag: "one", ports: [80], extraSubnet: false, extraRange: false };

export const NODE_NSG = networkId("demo", "networkSecurityGroups/demo-node-nsg");

const STORAGE = `${groupId("demo")}/providers/Microsoft.Storage/storageAccounts/theirs`;
const HUB_STORAGE = `${groupId("hub")}/providers/Microsoft.Storage/storageAccounts/theirs`;
const HUB = networkId("hub", "virtualNetworks/hub-vnet");
const LOCATION = { location: "westeurope", tags: { owner: "them" } };

/**
 * One cluster among other people's resources.
 * There is no resync, so that a lost wake-up cannot hide behind one.
 */
export class Scenario {
  readonly violations: string[] = [];
  /** The rules that someone else has put in the nodes' security group. */
  readonly foreignRules = new Set<string>();
  foreign: ReturnType<World["azure"]["resources"]> = [];

  private constructor(
    readonly world: World,
    readonly site: Site,
  ) {}

  static async at(site: Site) {
    const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "100000h" });
    const scenario = new Scenario(world, site);
    if (site === "shared group" || site === "own group with a stranger") {
      const tags = site === "shared group" ? LOCATION.tags : ownerTag("demo");
      await world.portal.put(groupId("demo"), { ...LOCATION, tags });
      await world.portal.put(STORAGE, LOCATION);
    }
    if (site === "own group, private") {
      const addressSpace = { addressPrefixes: ["192.168.0.0/16"] };
      await world.portal.put(groupId("hub"), LOCATION);
      await world.portal.put(HUB, { ...LOCATION, properties: { addressSpace } });
      await world.portal.put(HUB_STORAGE, LOCATION);
    }
    if (site === "shared VNet") {
      const subnets = [{ name: "control-plane", properties: { addressPrefix: "10.0.0.0/16" } }];
      const addressSpace = { addressPrefixes: ["10.0.0.0/8"] };
      await world.portal.put(groupId("hub"), LOCATION);
      await world.portal.put(HUB, { ...LOCATION, properties: { addressSpace, subnets } });
    }
    scenario.foreign = world.azure.resources().filter(({ tags }) => !tags || tags.owner);
    return scenario;
  }

  manifest({ tag, ports, extraSubnet, extraRange, connected }: Wish = PLAIN) {
    const isPrivate = this.site === "own group, private";
    const privateLinkServiceConnections = [
      { privateLinkServiceID: HUB_STORAGE, groupIDs: ["blob"] },
    ];
    const endpoint = {
      name: "data",
      customNetworkInterfaceName: "data-nic",
      privateLinkServiceConnections,
    };
    const peering = { resourceGroup: "hub", remoteVnetName: "hub-vnet" };
    const [privateEndpoints, peerings] = isPrivate && connected ? [[endpoint], [peering]] : [];
    const securityRules = ports.map((port) => ({
      name: `port-${port}`,
      protocol: "Tcp",
      priority: 1000 + port,
      source: "*",
      destinationPorts: String(port),
    }));
    const extra = { name: "extra", role: "node", cidrBlocks: ["10.9.0.0/16"] };
    const subnets = [
      { name: "control-plane", role: "control-plane" },
      {
        name: "nodes",
        role: "node",
        natGateway: { name: "nat" },
        securityGroup: { securityRules },
        privateEndpoints,
      },
      ...(extraSubnet ? [{ ...extra, natGateway: { name: "extra-nat" } }] : []),
    ];
    const cidrBlocks = ["10.0.0.0/8", ...(extraRange ? ["172.16.0.0/16"] : [])];
    const vnet =
      this.site === "shared VNet"
        ? { name: "hub-vnet", resourceGroup: "hub" }
        : { cidrBlocks, peerings };
    return azureCluster("demo", {
      additionalTags: { tag },
      networkSpec: { vnet, subnets, apiServerLB: { type: isPrivate ? "Internal" : "Public" } },
      bastionSpec: isPrivate ? { azureBastion: {} } : undefined,
    });
  }

  /** Call it as each of Slipway's ARM writes goes out. */
  witness(label: string, headers: Record<string, string>) {
    const [method, id = ""] = label.split(" ");
    if (this.foreign.some((resource) => sameId(resource.id, id))) {
      this.violations.push(`${label} is aimed at someone else's resource`);
    }
    if (method === "PUT" && !headers["if-match"] && this.world.portal.find(id)) {
      this.violations.push(`${label} creates what already exists`);
    }
  }
}
