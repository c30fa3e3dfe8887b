import { regionNamed } from "../resources/regions.ts";
import { same } from "../state/resource-id.ts";

export interface Size {
  name: string;
  family: string;
  cpus: number;
  memoryGb: number;
  dataDisks: number;
  nics: number;
  /** The local disks, either of which can hold an ephemeral OS disk. */
  cacheGb: number;
  temporaryGb: number;
  premium: boolean;
  accelerated: boolean;
  spot: boolean;
  confidential: boolean;
  architecture: "x64" | "Arm64";
  /** Absent for a size that every region has. */
  regions?: string[];
  /** Absent for a size that every zone of its regions has. */
  zones?: string[];
  /** Listed, but not sold to this subscription. */
  restricted?: boolean;
}

const LARGE_REGIONS = [
  "eastus",
  "eastus2",
  "northeurope",
  "southcentralus",
  "westeurope",
  "westus2",
  "westus3",
];

function size(
  name: string,
  family: string,
  cpus: number,
  memoryGb: number,
  more: Partial<Size> = {},
): Size {
  return {
    name: `Standard_${name}`,
    family: `standard${family}Family`,
    cpus,
    memoryGb,
    dataDisks: Math.min(32, cpus * 2),
    nics: Math.min(8, Math.max(2, cpus / 2)),
    cacheGb: 0,
    temporaryGb: 0,
    premium: true,
    accelerated: true,
    spot: true,
    confidential: false,
    architecture: "x64",
    ...more,
  };
}

const BURSTABLE = { accelerated: false, spot: false };

const SIZES: Size[] = [
  size("B1s", "BS", 1, 1, { ...BURSTABLE, temporaryGb: 4 }),
  size("B2s", "BS", 2, 4, { ...BURSTABLE, temporaryGb: 8, nics: 3 }),
  size("B2ms", "BS", 2, 8, { ...BURSTABLE, temporaryGb: 16, nics: 3 }),
  size("B4ms", "BS", 4, 16, { ...BURSTABLE, temporaryGb: 32, nics: 4 }),
  size("D1_v2", "Dv2", 1, 3.5, { premium: false, accelerated: false, dataDisks: 4 }),
  size("D2_v2", "Dv2", 2, 7, { premium: false, dataDisks: 8 }),
  size("D2_v2_Promo", "Dv2Promo", 2, 7, {
    premium: false,
    spot: false,
    dataDisks: 8,
    restricted: true,
  }),
  size("DS2_v2", "DSv2", 2, 7, { cacheGb: 86, temporaryGb: 14, dataDisks: 8 }),
  size("NV12s_v3", "NVSv3", 12, 112, {
    temporaryGb: 320,
    regions: LARGE_REGIONS,
    zones: ["1", "2"],
  }),
  size("NC6s_v3", "NCSv3", 6, 112, { temporaryGb: 736, regions: LARGE_REGIONS, zones: ["1", "3"] }),
  size("NC4as_T4_v3", "NCASv3_T4", 4, 28, { temporaryGb: 176, regions: LARGE_REGIONS }),
  ...[2, 4, 8, 16, 32, 48, 64].flatMap((n) => [
    size(`D${n}s_v3`, "DSv3", n, n * 4, {
      cacheGb: n * 25,
      temporaryGb: n * 8,
      accelerated: n > 2,
    }),
    size(`D${n}_v3`, "Dv3", n, n * 4, { premium: false }),
    size(`D${n}a_v4`, "DAv4", n, n * 4, { premium: false }),
    size(`D${n}s_v4`, "DSv4", n, n * 4),
    size(`D${n}s_v5`, "DSv5", n, n * 4),
    size(`D${n}as_v5`, "DASv5", n, n * 4),
    size(`D${n}ds_v5`, "DDSv5", n, n * 4, { temporaryGb: n * 37.5 }),
    size(`D${n}ads_v5`, "DADSv5", n, n * 4, { temporaryGb: n * 37.5 }),
    size(`E${n}s_v5`, "ESv5", n, n * 8),
    size(`F${n}s_v2`, "FSv2", n, n * 2, { cacheGb: n * 16, temporaryGb: n * 8 }),
    size(`D${n}ps_v5`, "DPSv5", n, n * 4, { architecture: "Arm64", regions: LARGE_REGIONS }),
    size(`DC${n}as_v5`, "DCASv5", n, n * 4, {
      confidential: true,
      accelerated: false,
      regions: LARGE_REGIONS,
    }),
  ]),
];

export function sizeNamed(name: string): Size | undefined {
  return SIZES.find((known) => same(known.name, name));
}

export function sizesIn(location: string): Size[] {
  return SIZES.filter(({ regions }) => regions?.includes(location) ?? true);
}

export function zonesOf({ zones }: Size, location: string): string[] {
  return (regionNamed(location)?.zones ?? []).filter((zone) => zones?.includes(zone) ?? true);
}

export function supportsEphemeralDisk({ cacheGb, temporaryGb, family }: Size): boolean {
  return family !== "standardBSFamily" && cacheGb + temporaryGb > 0;
}

export function faultDomainsIn(location: string): number {
  return [...LARGE_REGIONS, "centralus", "northcentralus", "westus"].includes(location) ? 3 : 2;
}
