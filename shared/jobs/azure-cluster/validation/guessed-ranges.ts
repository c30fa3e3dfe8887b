import { isDeepStrictEqual } from "node:util";
import type { BuiltNetwork } from "../../../azure/network/built.ts";
import { sameName } from "../../../azure/network/names.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import type { Problem } from "../../../model/problem.ts";
import { VNET_RANGE } from "../defaults/numbering.ts";
import type { DefaultedSpec } from "../schema.ts";

export interface RangeProblem extends Problem {
  /** It was found by comparing with a range that is Slipway's default. */
  involvesDefault?: boolean;
}

export function hasDefaultSpace({ networkSpec }: DefaultedSpec): boolean {
  return isDeepStrictEqual(networkSpec.vnet.cidrBlocks, [VNET_RANGE]);
}

/** In someone else's VNet a default range is only a guess, until a run has read the real one. */
export function defaultsAreGuesses(
  name: string,
  spec: DefaultedSpec,
  built: BuiltNetwork,
): boolean {
  const { vnet } = spec.networkSpec;
  const found = built.find(virtualNetwork, vnet.name);
  if (found) return found.ownership === "Foreign";
  const isElsewhere = !sameName(vnet.resourceGroup, spec.resourceGroup);
  return isElsewhere || (!sameName(vnet.name, `${name}-vnet`) && hasDefaultSpace(spec));
}

export function asGuessWarning({ path, message }: Problem): Problem {
  return { path, message: `unless Azure already has other ranges than the defaults: ${message}` };
}
