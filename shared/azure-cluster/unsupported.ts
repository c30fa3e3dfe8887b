import type { Problem } from "../objects/problem.ts";
import type { DefaultedSpec } from "./schema.ts";
import { fieldOf, NETWORK, subnetsOf, VNET } from "./validation/located.ts";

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
