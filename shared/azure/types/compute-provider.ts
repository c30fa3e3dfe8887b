import { provisioningState, type ArmBody } from "../client/arm.ts";
import { excerpt } from "../../runtime/text.ts";
import { listAt } from "../reconcile/diff/body.ts";
import type { ResourceWarning } from "./resource-type.ts";

export const COMPUTE_API = "2024-07-01";

/** All of a machine's resources share one phase, since most are complete as soon as they are written. */
export const MACHINE_PHASE = "virtual-machine";

export const WITH_INSTANCE_VIEW = { $expand: "instanceView" };

const MAX_MESSAGE_LENGTH = 1000;

interface InstanceStatus {
  code?: string;
  message?: string;
}

/** The first status in the instance view whose code has this prefix, with the prefix removed. */
export function instanceStatus(actual: ArmBody, prefix: string): InstanceStatus | undefined {
  const status = listAt<InstanceStatus>(actual, "properties.instanceView.statuses").find(
    ({ code }) => code?.startsWith(prefix),
  );
  return status && { ...status, code: status.code?.slice(prefix.length) };
}

/** Why Azure could not provision a resource, with its code if the instance view has one. */
export function provisioningFailure(actual: ArmBody): ResourceWarning | undefined {
  const state = provisioningState(actual);
  if (state === "Succeeded") return undefined;
  const { code = "", message = "" } = instanceStatus(actual, "ProvisioningState/failed/") ?? {};
  const cause = code
    ? excerpt(`${code}: ${message}`, MAX_MESSAGE_LENGTH)
    : `Azure reports it as ${state}`;
  return { reason: /^\w{1,128}$/.test(code) ? code : "ProvisioningFailed", message: cause };
}
