import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ArmError } from "../../../../shared/azure/client/arm-error.ts";
import { faultOf } from "../../../../shared/azure/client/replies.ts";
import { referenceData } from "../../../support/reference-data.ts";
import { refusal } from "./scripted-arm.ts";

/** These pass with time, or once another resource is ready or lets go. */
const MINOR: [number, string][] = [
  [200, "Canceled"],
  [200, "VmssGatewayDeploymentFailed"],
  [400, "InUseNetworkSecurityGroupCannotBeDeleted"],
  [400, "InUseSubnetCannotBeDeleted"],
  [400, "InvalidResourceReference"],
  [400, "PublicIPAddressCannotBeDeleted"],
  [400, "ReferencedResourceNotProvisioned"],
  [401, "ExpiredAuthenticationToken"],
  [404, "NotFound"],
  [404, "ResourceGroupNotFound"],
  [404, "ResourceNotFound"],
  [409, "AnotherOperationInProgress"],
  [409, "ResourceGroupBeingDeleted"],
  [412, "PreconditionFailed"],
  [429, "RetryableError"],
  [504, "GatewayTimeout"],
];

const SEVERE: [number, string][] = [
  [200, "QuotaExceeded"],
  [400, "DnsRecordInUse"],
  [400, "NetcfgInvalidSubnet"],
  [400, "NetcfgSubnetRangesOverlap"],
  [400, "PublicIPCountLimitReached"],
  [400, "SecurityRuleConflict"],
  [401, "InvalidAuthenticationTokenTenant"],
  [403, "AuthorizationFailed"],
  [403, "RequestDisallowedByPolicy"],
  [404, "SubscriptionNotFound"],
  [409, "MissingSubscriptionRegistration"],
  [409, "ReadOnlyDisabledSubscription"],
  [409, "ScopeLocked"],
];

it.each(MINOR)("%i %s is retried", (status, code) => {
  expect(new ArmError(faultOf(refusal(status, code), 0)).isSevere).toBe(false);
});

it.each(SEVERE)("%i %s waits for a change or a resync", (status, code) => {
  expect(new ArmError(faultOf(refusal(status, code), 0)).isSevere).toBe(true);
});

it("judges every recorded error by its code, and takes none for a throttle", (context) => {
  const folder = referenceData(context, "arm-recordings");
  const failures = readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).exchanges)
    .filter(({ responseBody }) => responseBody?.error);

  expect(failures.length).toBeGreaterThan(30);
  for (const { status, headers, responseBody: body } of failures) {
    const { code, message } = body.error;
    const error = new ArmError(faultOf({ status, headers, body }, 0));
    const isSevere = !MINOR.some(([, minor]) => minor === code);
    expect(error, code).toMatchObject({ isSevere, isThrottle: false, fault: { code } });
    expect(error.message).toContain(message);
  }
});
