import type { Release } from "../checkpoint.ts";
import type { SizedSpec } from "../schema.ts";
import { countsAt } from "./replicas.ts";
import { isRouted, scaleAt, weightAt } from "./steps.ts";

/** How the workload cluster should be. Hashes name the pods. */
export interface Goal {
  stable: string;
  /** The stable hash too, while no canary is wanted. */
  canary: string;
  canaryPods: number;
  weight: number;
  /** What the canary may keep, or get back, while it lacks the pods for `weight`. */
  heldWeight: number;
  /** What the stable Service should select. */
  serving: string;
  /** No write may give the canary more traffic than it has. */
  isGateClosed: boolean;
}

export interface Restraints {
  /** The release stays at the weight that it last reached. */
  isHeld: boolean;
  isGateClosed: boolean;
}

export function goalOf(
  spec: SizedSpec,
  release: Release,
  stable: string,
  { isHeld, isGateClosed }: Restraints,
): Goal {
  const rest = {
    stable,
    serving: stable,
    canary: stable,
    canaryPods: 0,
    weight: 0,
    heldWeight: 0,
    isGateClosed: false,
  };
  if (release.hash === stable || release.aborted) return rest;

  const { cleared, index, hash } = release;
  const wanted = cleared ? 100 : weightAt(spec, index);
  const heldWeight = Math.min(release.weight, wanted);
  const weight = isHeld ? heldWeight : wanted;
  const scale = cleared ? undefined : scaleAt(spec, isHeld ? index - 1 : index);
  const canaryPods = countsAt(spec, weight, scale).canary;
  if (canaryPods === 0 && weight === 0) return rest;
  // With no Route to take its traffic, the stable Service must move before its last pod goes.
  const serving = cleared && weight === 100 && !isRouted(spec) ? hash : stable;
  return { stable, serving, canary: hash, canaryPods, weight, heldWeight, isGateClosed };
}
