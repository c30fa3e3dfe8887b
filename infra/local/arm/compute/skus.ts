import { type ArmResponse, type JsonObject, reply } from "../http.ts";
import type { Call } from "../resources/call.ts";
import { normalizeLocation, regionNamed, regionNames } from "../resources/regions.ts";
import { invalidParameter } from "./errors.ts";
import { faultDomainsIn, type Size, sizesIn, supportsEphemeralDisk, zonesOf } from "./sizes.ts";

/** Every value is text, and a flag is `True` or `False`. */
function capabilities(values: Record<string, string | number | boolean | undefined>): JsonObject[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({
      name,
      value: typeof value === "boolean" ? (value ? "True" : "False") : String(value),
    }));
}

function restrictionsOf({ restricted }: Size, location: string, zones: string[]): JsonObject[] {
  if (!restricted) return [];
  const locations = [location];
  const common = { values: locations, reasonCode: "NotAvailableForSubscription" };
  return zones.length > 0
    ? [{ type: "Zone", ...common, restrictionInfo: { locations, zones } }]
    : [{ type: "Location", ...common, restrictionInfo: { locations } }];
}

function renderSize(size: Size, location: string): JsonObject {
  const zones = zonesOf(size, location);
  const ultra = { Name: zones, capabilities: capabilities({ UltraSSDAvailable: true }) };
  const zoneDetails = size.premium && zones.length > 0 ? [ultra] : [];
  return {
    resourceType: "virtualMachines",
    name: size.name,
    tier: "Standard",
    size: size.name.replace("Standard_", ""),
    family: size.family,
    locations: [location],
    // Azure lists zones in no order.
    locationInfo: [{ location, zones: zones.toReversed(), zoneDetails }],
    capabilities: capabilities({
      MaxResourceVolumeMB: size.temporaryGb * 1024,
      vCPUs: size.cpus,
      vCPUsAvailable: size.cpus,
      HyperVGenerations: size.premium ? "V1,V2" : "V1",
      MemoryGB: size.memoryGb,
      MaxDataDiskCount: size.dataDisks,
      CpuArchitectureType: size.architecture,
      LowPriorityCapable: size.spot,
      PremiumIO: size.premium,
      CachedDiskBytes: size.cacheGb * 2 ** 30 || undefined,
      EphemeralOSDiskSupported: supportsEphemeralDisk(size),
      EncryptionAtHostSupported: size.premium,
      ConfidentialComputingType: size.confidential ? "SNP" : undefined,
      AcceleratedNetworkingEnabled: size.accelerated,
      MaxNetworkInterfaces: size.nics,
    }),
    restrictions: restrictionsOf(size, location, zones),
  };
}

function skusIn(location: string): JsonObject[] {
  const sets = ["Aligned", "Classic"].map((name) => ({
    resourceType: "availabilitySets",
    name,
    locations: [location],
    locationInfo: [{ location, zones: [], zoneDetails: [] }],
    capabilities: capabilities({ MaximumPlatformFaultDomainCount: faultDomainsIn(location) }),
    restrictions: [],
  }));
  return [...sets, ...sizesIn(location).map((size) => renderSize(size, location))];
}

export function listSkus({ url }: Call): ArmResponse {
  const filter = url.searchParams.get("$filter");
  if (filter === null) return reply(200, { value: regionNames().flatMap(skusIn) });
  const [, location] = /^location eq '([^']*)'$/i.exec(filter) ?? [];
  if (location === undefined) {
    throw invalidParameter("$filter", "Sizes can be filtered only by location eq 'REGION'.");
  }
  return reply(200, { value: regionNamed(location) ? skusIn(normalizeLocation(location)) : [] });
}
