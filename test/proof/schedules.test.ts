import fc from "fast-check";
import { it } from "vitest";
import { convergence } from "./schedules.ts";

const { SLIPWAY_SCHEDULES = "200", SLIPWAY_SEED = "1", SLIPWAY_PATH } = process.env;
const numRuns = Number(SLIPWAY_SCHEDULES);
const seed = SLIPWAY_SEED === "random" ? undefined : Number(SLIPWAY_SEED);

it(`converges under ${numRuns} seeded schedules of faults`, { timeout: numRuns * 3000 }, () =>
  fc.assert(convergence(), { numRuns, seed, path: SLIPWAY_PATH, endOnFailure: true }),
);
