import { excerpt } from "../../runtime/text.ts";

/** With these limits, an error and its resource's name fit in an Event. */
const MAX_MESSAGE_LENGTH = 1500;
const MAX_IDENTIFIER_LENGTH = 128;

export interface ArmFault {
  /** Absent when no reply came, or when an operation failed after it was accepted. */
  status?: number | undefined;
  code: string;
  message: string;
  requestId?: string | undefined;
  /** From Retry-After. */
  retryAt?: number | undefined;
  /** The request may still take effect. */
  unanswered?: boolean;
  /** Overrides what the code and status suggest. */
  severe?: boolean;
}

/** Someone else is writing under the same parent. One of these comes as a 429, but is no throttle. */
const CONTENTION = new Set(["RetryableError", "AnotherOperationInProgress"]);

/** What the resource refers to is missing or unfinished, so that is worth reading again. */
const MISSING_PREREQUISITE = new Set([
  "InvalidResourceReference",
  "NotFound",
  "ParentResourceNotFound",
  "PrincipalNotFound",
  "ReferencedResourceNotProvisioned",
  "ResourceGroupNotFound",
  "ResourceNotFound",
  "RoleAssignmentNotFound",
]);

/** These clear once nothing uses the resource any more. */
const IN_USE = /^InUse|CannotBeDeleted$|^CannotDeleteResource$|^Nic(InUse|ReservedFor)/;

/** This clears once the reverse peering is deleted, which Slipway does if it owns that peering. */
const STALE_PEERING = "RemotePeeringIsDisconnected";

/** Codes that retrying cannot fix, whatever their HTTP status, and also when they end an operation. */
const PERMANENT_CODES = new Set([
  "InvalidAuthenticationTokenTenant",
  "MissingSubscriptionRegistration",
  "ReadOnlyDisabledSubscription",
  "ScopeLocked",
  "SubscriptionNotFound",
]);

const OVER_QUOTA = /Quota|LimitReached/;

const PERMANENT_STATUSES = new Set([400, 403, 405, 413, 415, 422]);

export class ArmError extends Error {
  override readonly name = "ArmError";

  /** Its texts are shortened and printable, whatever Azure or Entra sent. */
  readonly fault: ArmFault;

  constructor(fault: ArmFault) {
    const code = excerpt(fault.code, MAX_IDENTIFIER_LENGTH);
    const message = excerpt(fault.message, MAX_MESSAGE_LENGTH);
    const requestId = fault.requestId && excerpt(fault.requestId, MAX_IDENTIFIER_LENGTH);
    super(`${code}: ${message}${requestId ? ` (request id ${requestId})` : ""}`);
    this.fault = { ...fault, code, message, requestId };
  }

  get isThrottle(): boolean {
    return this.fault.status === 429 && !CONTENTION.has(this.fault.code);
  }

  get lacksPrerequisite(): boolean {
    return MISSING_PREREQUISITE.has(this.fault.code);
  }

  /** The same request would get the same answer until someone changes something. */
  get isSevere(): boolean {
    const { status = 0, code, severe } = this.fault;
    if (severe !== undefined) return severe;
    if (status === 429 || this.lacksPrerequisite || IN_USE.test(code)) return false;
    if (code === STALE_PEERING) return false;
    return PERMANENT_CODES.has(code) || OVER_QUOTA.test(code) || PERMANENT_STATUSES.has(status);
  }
}
