import { z } from "zod";
import { networkStatus } from "../../azure/network/status-schema.ts";
import { commonStatus } from "../../model/reported-status.ts";

const lastUpdateTime = z.string().optional().describe("When this last changed.");

const lastOperation = z.strictObject({
  type: z.enum(["Create", "Reconcile", "Delete", "Migrate", "Restore"]).describe("What was asked."),
  state: z
    .enum(["Processing", "Succeeded", "Error", "Failed", "Pending", "Aborted"])
    .describe("How it stands."),
  progress: z.int().min(0).max(100).describe("1 under way, 50 after an error, 100 when done."),
  description: z.string().describe("How it stands, for people."),
  lastUpdateTime,
});

const lastError = z.strictObject({
  description: z.string().describe("What went wrong."),
  codes: z.array(z.string()).optional().describe("Gardener's codes for it."),
  taskID: z.string().optional().describe("Stored only."),
  lastUpdateTime,
});

export const infrastructureStatusSchema = z.strictObject({
  ...commonStatus,
  lastOperation: lastOperation.optional().describe("The latest operation, as Gardener reports it."),
  lastError: lastError.optional().describe("The latest error. Success clears it."),
  providerStatus: z.looseObject({}).optional().describe("Gardener's InfrastructureStatus."),
  // Any state is accepted, so that an unusable one gets a condition that says why.
  state: z.unknown().optional().describe("What a restore needs: the resources that are managed."),
  egressCIDRs: z.array(z.string()).optional().describe("The NAT gateways' addresses."),
  nodesCIDR: z.string().optional().describe("Accepted from Gardener, and dropped by the next run."),
  resources: z.array(z.unknown()).optional().describe("Likewise accepted, and dropped."),
  network: networkStatus,
});

export type InfrastructureStatus = z.infer<typeof infrastructureStatusSchema>;
export type LastOperation = z.infer<typeof lastOperation>;
export type LastError = z.infer<typeof lastError>;

export function statusOf(object: Record<string, unknown>): InfrastructureStatus {
  return (object["status"] as InfrastructureStatus | undefined) ?? {};
}
