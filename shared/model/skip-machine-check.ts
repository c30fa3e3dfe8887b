import type { Manifest } from "./object.ts";

/** "true" lets a deletion or an edit take away network resources that machines still use. */
export const SKIP_MACHINE_CHECK = "slipway.dev/skip-machine-check";

export function skipsMachineCheck({ metadata }: Manifest): boolean {
  return metadata.annotations?.[SKIP_MACHINE_CHECK] === "true";
}
