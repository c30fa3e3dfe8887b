import type { ErrorBody } from "../errors.ts";
import { type ArmResponse, reply, retryAfter } from "../http.ts";
import type { Azure, Call } from "../resources/call.ts";
import { operationRequest } from "../resources/network.ts";
import { operationUrl } from "../resources/polling.ts";
import type { Operation, Root } from "../state/model.ts";
import type { ResourceType, Timing } from "../types/resource-type.ts";

export interface Work {
  type: ResourceType;
  root: Root;
  /** A child's id, if the work is on a child. */
  target?: string;
  action: Operation["action"];
  timing: Timing;
  superseded?: Operation[];
  isAction?: boolean;
  /** An error that it is bound to end with, unless a fault gives it another. */
  error?: ErrorBody | undefined;
}

/** Stores the resource as it is during the work, and starts the operation. */
export function startWork(azure: Azure, call: Call, work: Work): Operation {
  const { type, root, target = root.id, action, timing, superseded, isAction } = work;
  azure.operations.save(root, call.correlationId);
  const request = operationRequest(call, type, target, root, action);
  return azure.operations.start(
    { ...request, error: request.error ?? work.error, isAction },
    timing,
    superseded,
  );
}

export function pollingHeaders(
  azure: Azure,
  call: Call,
  operation: Operation,
  timing: Timing,
): Record<string, string> {
  return {
    "azure-asyncoperation": operationUrl(azure, call, operation, "operations"),
    ...(timing.retryAfter > 0 && retryAfter(timing.retryAfter / azure.speed)),
  };
}

export function accepted(
  azure: Azure,
  call: Call,
  operation: Operation,
  timing: Timing,
  body?: unknown,
): ArmResponse {
  const location = operationUrl(azure, call, operation, "operationResults");
  return reply(202, body, { ...pollingHeaders(azure, call, operation, timing), location });
}

/** A second DELETE joins the first. */
export function deletionOf({ state }: Azure, id: string): Operation | undefined {
  return state.running(id).find(({ action, target }) => action === "delete" && target === id);
}
