import { identityKind } from "../../azure/identity/kind.ts";
import { groupOf } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { TAG_PREFIX } from "./plan/input.ts";
import type { DefaultedSpec } from "./schema.ts";
import { fieldOf, loadBalancersOf, NETWORK, subnetsOf, VNET } from "./validation/located.ts";

/** Fields that are kept, so that a manifest from CAPZ applies, but have no effect in Azure. */
export function* storedOnlyFields(spec: DefaultedSpec): Iterable<Problem> {
  const { vnet, apiServerLB, privateDNSZone } = spec.networkSpec;
  if (privateDNSZone && apiServerLB?.type !== "Internal") {
    yield {
      path: [...NETWORK, "privateDNSZone"],
      message: "is stored only: just an Internal API server has a private zone",
    };
  }
  if (privateDNSZone === "None" && spec.networkSpec.privateDNSZoneResourceGroup) {
    yield {
      path: [...NETWORK, "privateDNSZoneResourceGroup"],
      message: "is stored only: with privateDNSZone: None, Slipway makes no zone",
    };
  }
  yield* unusedReferenceFields(spec);
  yield* unusedOutboundFields(spec);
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

function* unusedReferenceFields({ identityRef }: DefaultedSpec): Iterable<Problem> {
  const { apiVersion } = identityRef;
  const isOtherGroup = apiVersion !== undefined && groupOf(apiVersion) !== identityKind.group;
  const unused = [
    ...(isOtherGroup ? ["apiVersion"] : []),
    ...(["uid", "resourceVersion", "fieldPath"] as const).filter((field) => identityRef[field]),
  ];
  for (const field of unused) {
    const message = "is stored only: the AzureClusterIdentity is found by its name and namespace";
    yield { path: ["spec", "identityRef", field], message };
  }
}

/** The idle timeout and the zones apply only to a load balancer that has a frontend. */
function* unusedOutboundFields(spec: DefaultedSpec): Iterable<Problem> {
  const message = "is stored only: this load balancer has no frontend";
  for (const { value, path } of loadBalancersOf(spec)) {
    if (value.frontendIPs.length > 0) continue;
    if (value.idleTimeoutInMinutes !== 4)
      yield { path: [...path, "idleTimeoutInMinutes"], message };
    if (value.availabilityZones?.length) yield { path: [...path, "availabilityZones"], message };
  }
}

/** Settings for failure domains that the cluster does not have, given its region's zones. */
export function unusedFailureDomains(
  { failureDomains = {}, extendedLocation, location }: DefaultedSpec,
  zones: string[],
): Problem[] {
  const unused = Object.keys(failureDomains).filter(
    (zone) => extendedLocation ?? !zones.includes(zone),
  );
  if (unused.length === 0) return [];
  const place = extendedLocation ? "an edge zone" : location;
  const message = `is ignored for ${unused.join(", ")}: ${place} has no such availability zone`;
  return [{ path: ["spec", "failureDomains"], message }];
}
