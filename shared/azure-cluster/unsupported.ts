import type { Problem } from "../objects/problem.ts";
import type { DefaultedSpec } from "./schema.ts";
import { BASTION, fieldOf, NETWORK, subnetsOf, VNET } from "./validation/located.ts";

/** Valid fields that Slipway cannot build yet. To store them would promise a network that never comes. */
export function* refusedFields(spec: DefaultedSpec): Iterable<Problem> {
  const { vnet, apiServerLB } = spec.networkSpec;
  if (vnet.peerings?.length) {
    yield {
      path: [...VNET, "peerings"],
      message: "VNet peerings are not supported yet; remove them",
    };
  }
  for (const { value, path } of fieldOf(subnetsOf(spec), "privateEndpoints")) {
    if (value.length > 0)
      yield { path, message: "private endpoints are not supported yet; remove them" };
  }
  if (spec.bastionSpec) {
    yield { path: BASTION, message: "Azure Bastion is not supported yet; remove it" };
  }
  if (apiServerLB?.type === "Internal") {
    yield {
      path: [...NETWORK, "apiServerLB", "type"],
      message: "an Internal API server is not supported yet; use Public",
    };
  }
}

/** Fields that are kept, so that a manifest from CAPZ applies, but have no effect in Azure. */
export function* storedOnlyFields(spec: DefaultedSpec): Iterable<Problem> {
  const { vnet, apiServerLB, privateDNSZone } = spec.networkSpec;
  if (spec.cloudProviderConfigOverrides) {
    yield {
      path: ["spec", "cloudProviderConfigOverrides"],
      message: "is stored only: Slipway writes no cloud provider configuration",
    };
  }
  if (privateDNSZone && apiServerLB?.type !== "Internal") {
    yield {
      path: [...NETWORK, "privateDNSZone"],
      message: "is stored only: just an Internal API server has a private zone",
    };
  }
  const tags = [
    ...fieldOf([{ value: vnet, path: VNET }], "tags"),
    ...fieldOf(fieldOf(subnetsOf(spec), "securityGroup"), "tags"),
  ];
  for (const { value, path } of tags) {
    if (Object.keys(value).length === 0) continue;
    yield { path, message: "is stored only; to tag resources in Azure, use spec.additionalTags" };
  }
}
