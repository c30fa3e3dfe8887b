import { excerpt } from "../../runtime/text.ts";

/** Together they fit in an Event, with the name of the resource. */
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
  "ReferencedResourceNotProvisioned",
  "ResourceGroupNotFound",
  "ResourceNotFound",
]);

/** These pass once the user of the resource lets go. */
const IN_USE = /^InUse|CannotBeDeleted$|^CannotDeleteResource$/;

/** This passes once the other direction has been deleted, which Slipway does if that is its own. */
const STALE_PEERING = "RemotePeeringIsDisconnected";

/** Codes that need a person, whatever status they come with, or when they end an operation. */
const NEEDS_A_PERSON = new Set([
  "InvalidAuthenticationTokenTenant",
  "MissingSubscriptionRegistration",
  "ReadOnlyDisabledSubscription",
  "ScopeLocked",
  "SubscriptionNotFound",
]);

const OVER_QUOTA = /Quota|LimitReached/;

const REFUSALS = new Set([400, 403, 405, 413, 415, 422]);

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
    return NEEDS_A_PERSON.has(code) || OVER_QUOTA.test(code) || REFUSALS.has(status);
  }
}
