/** Each Gardener error code, with the Azure error codes and Slipway reasons that map to it. */
const CAUSES: Record<string, RegExp> = {
  ERR_INFRA_UNAUTHENTICATED:
    /\b(invalid_(client|grant|request)|unauthorized_client|(Invalid|Expired)AuthenticationToken\w*|AuthenticationFailed|SubscriptionNotFound|InvalidSubscriptionId)\b/,
  ERR_INFRA_UNAUTHORIZED: /\b(\w*AuthorizationFailed|Forbidden|ReadOnlyDisabledSubscription)\b/,
  ERR_INFRA_QUOTA_EXCEEDED: /Quota|LimitReached|exceeding approved/,
  ERR_INFRA_RATE_LIMITS_EXCEEDED: /Throttl|TooManyRequests/,
  ERR_INFRA_DEPENDENCIES:
    /InUse|CannotBeDeleted|\b(CannotDeleteResource|ScopeLocked|MissingSubscriptionRegistration|RequestDisallowedByPolicy|ClaimedByAnother|NotOwned)\b/,
  ERR_RETRYABLE_INFRA_DEPENDENCIES:
    /\b(RetryableError|AnotherOperationInProgress|ReferencedResourceNotProvisioned|ResourceGroupBeingDeleted)\b/,
  ERR_INFRA_RESOURCES_DEPLETED: /\b(SkuNotAvailable|(Zonal)?AllocationFailed)\b/,
  ERR_CONFIGURATION_PROBLEM:
    /\b(InvalidParameter|InvalidRequestFormat|InvalidResourceReference|LocationNotAvailable\w*|Netcfg\w+|\w+DoNotMatch|(Identity|Secret|SecretKey)?NotFound|SecretKey(Invalid|NotSupported)|SubscriptionChanged|State(Missing|Corrupt|Foreign|FromTerraform))\b/,
  ERR_RETRYABLE_CONFIGURATION_PROBLEM: /\bOverconstrained(Zonal)?AllocationRequest\b/,
};

/** Several may apply. Case counts, so that a shoot's name, which is lower case, is never a cause. */
export function errorCodesOf(failures: readonly { reason: string; message?: string }[]): string[] {
  const text = failures.map(({ reason, message = "" }) => `${reason} ${message}`).join("\n");
  return Object.entries(CAUSES).flatMap(([code, cause]) => (cause.test(text) ? code : []));
}
