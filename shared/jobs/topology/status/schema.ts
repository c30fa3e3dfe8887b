import { z } from "zod";
import { reportedStatus } from "../../../model/reported-status.ts";
import { keptDefaultsSchema } from "../variables/kept-defaults.ts";

export const clusterStatusSchema = reportedStatus.extend({
  phase: z.string().optional().describe("Pending, Provisioning, Provisioned or Deleting."),
  infrastructureReady: z.boolean().optional().describe("Whether its network is ready now."),
  controlPlaneReady: z.boolean().optional().describe("Whether a provider says that it is."),
  initialization: z
    .looseObject({
      infrastructureProvisioned: z.boolean().optional().describe("The network has been ready."),
      controlPlaneInitialized: z.boolean().optional().describe("The control plane has been ready."),
    })
    .optional()
    .describe("What has happened at least once. It stays true."),
  variableDefaults: keptDefaultsSchema
    .optional()
    .describe("The class's defaults that it was rendered with, and keeps if the class's change."),
});
