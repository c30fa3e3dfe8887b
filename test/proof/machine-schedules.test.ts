import fc from "fast-check";
import { it } from "vitest";
import { machineConvergence } from "./machine-schedules.ts";

const { SLIPWAY_MACHINE_SCHEDULES = "8", SLIPWAY_SEED = "1", SLIPWAY_PATH } = process.env;
const numRuns = Number(SLIPWAY_MACHINE_SCHEDULES);
const seed = SLIPWAY_SEED === "random" ? undefined : Number(SLIPWAY_SEED);

it(`keeps a cluster sound under ${numRuns} seeded schedules`, { timeout: numRuns * 120_000 }, () =>
  fc.assert(machineConvergence(), { numRuns, seed, path: SLIPWAY_PATH, endOnFailure: true }),
);
