import type { Resource, Root } from "../state/model.ts";
import { rootIdOf, same } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";
import { frontend } from "../types/frontend.ts";
import { balancingRule, inboundNatRule } from "../types/load-balancer-rules.ts";
import { publicIp } from "../types/public-ip.ts";
import { childrenOf } from "../types/resource-type.ts";
import { rootsIn, vmUsing } from "./model.ts";

interface PrivateName {
  zone: Root;
  addresses: string[];
}

function privateNames(roots: Root[], host: string): PrivateName[] {
  return roots.flatMap((zone) =>
    zone.children
      .filter(
        ({ type, name }) =>
          type.endsWith("/privateDnsZones/A") && same(`${name}.${zone.name}`, host),
      )
      .map(({ properties }) => ({
        zone,
        addresses: (properties.aRecords as { ipv4Address: string }[]).map(
          ({ ipv4Address }) => ipv4Address,
        ),
      })),
  );
}

/** Private addresses repeat from network to network, so a name leads only into its zone's networks. */
function leadsTo({ zone, addresses }: PrivateName, { properties }: Resource): boolean {
  const network = rootIdOf((properties.subnet as { id: string } | undefined)?.id ?? "");
  const linked = zone.children.some((link) =>
    same((link.properties.virtualNetwork as { id: string } | undefined)?.id, network),
  );
  return linked && addresses.includes(String(properties.privateIPAddress));
}

function vmsBehind(state: State, front: Resource, port: number): string[] {
  const balancer = state.root(front.id)!;
  const listens = (rule: {
    frontendIPConfiguration: { id: string };
    frontendPort?: number | undefined;
  }): boolean => same(rule.frontendIPConfiguration.id, front.id) && rule.frontendPort === port;
  const pools = childrenOf(balancer, balancingRule)
    .filter(({ properties }) => listens(properties))
    .flatMap(({ properties }) => properties.backendAddressPool ?? []);
  const natRules = childrenOf(balancer, inboundNatRule).filter(({ properties }) =>
    listens(properties),
  );
  return [...pools, ...natRules]
    .flatMap(({ id }) => state.usersOf(id))
    .flatMap((member) => vmUsing(state, rootIdOf(member.id))?.id ?? []);
}

/** The VMs, running or not, that a load balancer would send this connection to. */
export function backendsOf(state: State, host: string, port: number): string[] | undefined {
  const roots = rootsIn(state);
  const addresses = roots.filter(({ type, properties }) => {
    const fqdn = (properties.dnsSettings as { fqdn?: string } | undefined)?.fqdn;
    return type === publicIp.name && (same(fqdn, host) || properties.ipAddress === host);
  });
  const names = privateNames(roots, host);
  const fronts = roots
    .flatMap((root) => childrenOf(root, frontend))
    .filter(
      (front) =>
        front.properties.privateIPAddress === host ||
        addresses.some(({ id }) => same(id, front.properties.publicIPAddress?.id)) ||
        names.some((name) => leadsTo(name, front)),
    );
  if (addresses.length + names.length + fronts.length === 0) return undefined;
  return [...new Set(fronts.flatMap((front) => vmsBehind(state, front, port)))];
}
