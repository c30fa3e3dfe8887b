import { z } from "zod";
import { ArmError } from "../errors.ts";
import { type ArmResponse, reply } from "../http.ts";
import { normalizeLocation, regionNamed } from "../resources/regions.ts";
import type { Quota } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";
import { AVAILABILITY_SET, isVm, rootsIn, type Vm } from "./model.ts";
import { notAllowed } from "./errors.ts";
import { sizeNamed, sizesIn } from "./sizes.ts";

/** Far above a new subscription's, so that a large cluster fits until a test says otherwise. */
const DEFAULT_CORES = 1000;

interface Allowance {
  name: string;
  title: string;
  limit: number;
}

function allowancesIn(location: string): Allowance[] {
  const families = new Set(sizesIn(location).map(({ family }) => family));
  return [
    { name: "availabilitySets", title: "Availability Sets", limit: 2500 },
    { name: "cores", title: "Total Regional vCPUs", limit: DEFAULT_CORES },
    { name: "virtualMachines", title: "Virtual Machines", limit: 25_000 },
    { name: "lowPriorityCores", title: "Total Regional Low-priority vCPUs", limit: DEFAULT_CORES },
    ...[...families].map((name) => ({
      name,
      title: name.replace(/^standard(.*)Family$/, "Standard $1 Family vCPUs"),
      limit: DEFAULT_CORES,
    })),
  ];
}

/** A spot VM counts only against the spot quota. A deallocated VM still counts. */
function demandOf({ properties: { model } }: Vm): Record<string, number> {
  const { cpus, family } = sizeNamed(model.hardwareProfile.vmSize)!;
  if (model.priority === "Spot") return { virtualMachines: 1, lowPriorityCores: cpus };
  return { virtualMachines: 1, cores: cpus, [family]: cpus };
}

function usagesIn(
  state: State,
  subscription: string,
  location: string,
  except?: string,
): (Allowance & { used: number })[] {
  const roots = rootsIn(state, subscription).filter(
    ({ id, envelope }) => envelope.location === location && !same(id, except),
  );
  const demands: Record<string, number>[] = [
    ...roots.filter(isVm).map(demandOf),
    { availabilitySets: roots.filter(({ type }) => same(type, AVAILABILITY_SET)).length },
  ];
  return allowancesIn(location).map(({ name, title, limit }) => ({
    name,
    title,
    limit: state.quota({ subscription, location, name }) ?? limit,
    used: demands.reduce((sum, demand) => sum + (demand[name] ?? 0), 0),
  }));
}

export function listUsages(state: State, subscription: string, location: string): ArmResponse {
  const value = usagesIn(state, subscription, location).map(({ name, title, limit, used }) => ({
    limit,
    unit: "Count",
    currentValue: used,
    name: { value: name, localizedValue: title },
  }));
  return reply(200, { value });
}

export function checkQuota(state: State, subscription: string, vm: Vm): void {
  const { location } = vm.envelope;
  const demand = demandOf(vm);
  for (const { name, title, limit, used } of usagesIn(state, subscription, location, vm.id)) {
    const wanted = demand[name];
    if (wanted === undefined || used + wanted <= limit) continue;
    throw notAllowed(
      `The operation would exceed the approved quota of ${title} (${name}) in ${location}. ` +
        `Current Limit: ${limit}, Current Usage: ${used}, Additional Required: ${wanted}.`,
    );
  }
}

const quotaSchema = z
  .strictObject({
    subscription: z.guid(),
    location: z.string().refine(regionNamed, "expected a region").transform(normalizeLocation),
    name: z.string(),
    limit: z.int().nonnegative(),
  })
  .refine(({ location, name }) => allowancesIn(location).some((known) => known.name === name), {
    path: ["name"],
    message: "expected a name from the region's usages, such as cores or standardDSv3Family",
  });

export function parseQuota(value: unknown): Quota {
  const result = quotaSchema.safeParse(value);
  if (result.success) return result.data;
  throw new ArmError(400, { code: "InvalidQuota", message: z.prettifyError(result.error) });
}
