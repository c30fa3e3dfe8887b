import { join } from "node:path";
import type { TestContext } from "vitest";

const folder = process.env.SLIPWAY_REFERENCE_DATA;

/** A path among the upstream recordings and manifests. Skips the test when they are absent. */
export function referenceData(context: TestContext, ...path: string[]) {
  context.skip(!folder, "SLIPWAY_REFERENCE_DATA does not name the folder of upstream files");
  return join(folder!, ...path);
}
