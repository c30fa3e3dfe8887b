import { sameName } from "../../../azure/network/names.ts";
import type { AttachmentField } from "../resource-ids.ts";
import type { DefaultedNatGateway, DefaultedSpec, DefaultedSubnet } from "../schema.ts";
import { holdsNodes } from "../schema/subnet.ts";
import { fallbacksFor } from "./subnets.ts";

/**
 * A test of whether a subnet's attachment is the one that it gets by default. Defaults are stored
 * in the spec, so one that the user has spelled out, with nothing added, counts as well.
 */
export function defaultAttachmentTest(
  name: string,
  { networkSpec: { subnets } }: DefaultedSpec,
  field: AttachmentField,
): (subnet: DefaultedSubnet) => boolean {
  const nodes = subnets.find(holdsNodes);
  return ({ role, securityGroup, routeTable, natGateway }) => {
    const fallbacks = fallbacksFor({ name }, role);
    switch (field) {
      case "securityGroup":
        return (
          securityGroup?.securityRules.length === 0 &&
          sameName(securityGroup.name, fallbacks.securityGroup)
        );
      case "routeTable": {
        const defaultName =
          role === "control-plane" ? nodes?.routeTable?.name : fallbacks.routeTable;
        return routeTable !== undefined && sameName(routeTable.name, defaultName);
      }
      case "natGateway": {
        if (!natGateway || !holdsNodes({ role })) return false;
        if (customizesAddress(natGateway) || natGateway.zones?.length) return false;
        return sameName(natGateway.name.replace(/-\d+$/, ""), fallbacks.natGateway());
      }
    }
  };
}

export function customizesAddress({ name, ip }: DefaultedNatGateway): boolean {
  return !sameName(ip.name, `pip-${name}`) || Boolean(ip.dnsName ?? ip.ipTags?.length);
}
