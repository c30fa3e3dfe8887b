import { z } from "zod";

export interface MachineSettings {
  /** Whether a Cluster gets machines if its own annotation does not say. */
  onByDefault: boolean;
}

export const machineVariables = {
  SLIPWAY_MACHINES: z.stringbool({ error: "must be true or false" }).default(false),
};

export function machineSettings(
  data: z.output<z.ZodObject<typeof machineVariables>>,
): MachineSettings {
  return { onByDefault: data.SLIPWAY_MACHINES };
}
