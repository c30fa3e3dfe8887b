import type { JsonObject } from "../http.ts";

const WITH_ZONES = [
  "Australia East",
  "Brazil South",
  "Canada Central",
  "Central India",
  "Central US",
  "China North 3",
  "East Asia",
  "East US",
  "East US 2",
  "France Central",
  "Germany West Central",
  "Israel Central",
  "Italy North",
  "Japan East",
  "Korea Central",
  "Mexico Central",
  "North Europe",
  "Norway East",
  "Poland Central",
  "Qatar Central",
  "South Africa North",
  "South Central US",
  "Southeast Asia",
  "Spain Central",
  "Sweden Central",
  "Switzerland North",
  "UAE North",
  "UK South",
  "USGov Virginia",
  "West Europe",
  "West US 2",
  "West US 3",
];

const WITHOUT_ZONES = [
  "Australia Central",
  "Australia Southeast",
  "Canada East",
  "China East",
  "China East 2",
  "China East 3",
  "China North",
  "China North 2",
  "Japan West",
  "Korea South",
  "North Central US",
  "South India",
  "UK West",
  "USDoD Central",
  "USDoD East",
  "USGov Arizona",
  "USGov Texas",
  "West Central US",
  "West India",
  "West US",
];

export interface Region {
  name: string;
  displayName: string;
  zones: string[];
}

export function normalizeLocation(location: string): string {
  return location.replaceAll(" ", "").toLowerCase();
}

const REGIONS = new Map(
  [...WITH_ZONES, ...WITHOUT_ZONES].map((displayName): [string, Region] => {
    const name = normalizeLocation(displayName);
    const zones = WITH_ZONES.includes(displayName) ? ["1", "2", "3"] : [];
    return [name, { name, displayName, zones }];
  }),
);

export function regionNamed(location: string): Region | undefined {
  return REGIONS.get(normalizeLocation(location));
}

export function regionNames(): string[] {
  return [...REGIONS.keys()];
}

export function unknownLocationMessage(location: string): string {
  return `There is no location '${location}'. Use one of: ${[...REGIONS.keys()].join(", ")}.`;
}

export function listLocations(subscription: string, apiVersion: string): JsonObject[] {
  return [...REGIONS.values()].map(({ name, displayName, zones }) => ({
    id: `/subscriptions/${subscription}/locations/${name}`,
    name,
    type: "Region",
    displayName,
    metadata: {
      regionType: "Physical",
      regionCategory: zones.length > 0 ? "Recommended" : "Other",
    },
    availabilityZoneMappings:
      zones.length > 0 && apiVersion >= "2022-12-01"
        ? zones.map((zone) => ({ logicalZone: zone, physicalZone: `${name}-az${zone}` }))
        : undefined,
  }));
}
