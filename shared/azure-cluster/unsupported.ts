import type { Problem } from "../objects/problem.ts";
import { TAG_PREFIX } from "./plan/site.ts";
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
    // CAPZ copies a resource's tags in here, its own among them, so every export has some.
    const names = Object.keys(value);
    if (names.length === 0 || names.some((name) => name.startsWith(TAG_PREFIX))) continue;
    yield { path, message: "is stored only; to tag resources in Azure, use spec.additionalTags" };
  }
}
