import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { infrastructureSchema } from "../../../shared/jobs/gardener/schema.ts";
import { groupId, networkId } from "../../support/manifests.ts";
import type { World } from "../../support/world.ts";
import {
  infrastructure,
  installation,
  location,
  statusIn,
  WITH_NAT,
  writesOf,
} from "../jobs/gardener/shoots.ts";
import { expectEffect, fieldsOf, type Trial, trialFor } from "./walk.ts";

const NETWORKS = "spec.providerConfig.networks";
const ipAddresses = [{ name: "egress", resourceGroup: "hub" }];
const ZONES = { zones: [{ name: 1, cidr: "10.250.0.0/19", natGateway: { enabled: true } }] };
const IDENTITY = { name: "nodes", resourceGroup: "hub" };

const refused = (value: unknown): Trial => ({ value, effect: "refusal" });
const missing = (error: string, given?: Trial["given"]): Trial => ({
  value: "another",
  given,
  effect: { error },
});
const supplied = {
  [`${NETWORKS}.natGateway`]: {
    enabled: true,
    zone: 1,
    ipAddresses: [{ ...ipAddresses[0], zone: 1 }],
  },
};
const suppliedInZone = { [`${NETWORKS}.zones.0.natGateway.ipAddresses`]: ipAddresses };

const TRIALS: Record<string, Trial> = {
  type: refused("aws"),
  region: { value: "northeurope" },
  "secretRef.name": missing("shoot--a--b/another"),
  "secretRef.namespace": missing("another/cloudprovider"),
  apiVersion: refused("v1"),
  kind: refused("Other"),
  "providerConfig.resourceGroup": refused({ name: "another" }),
  sshPublicKey: { value: "c3No", effect: "warning" },
  class: { value: "garden", effect: "warning" },
  "identity.name": missing("identity another does not", {
    "spec.providerConfig.identity": IDENTITY,
  }),
  "identity.resourceGroup": missing("resource group another", {
    "spec.providerConfig.identity": IDENTITY,
  }),
  workers: { value: "10.250.0.0/20" },
  enabled: { value: false },
  sku: { value: "StandardV2" },
  zone: { value: 2 },
  idleConnectionTimeoutMinutes: { value: 10 },
  serviceEndpoints: { value: ["Microsoft.Storage"] },
  "ipAddresses.0.name": { value: "another", given: supplied },
  "ipAddresses.0.resourceGroup": { value: "another", given: supplied },
  "ipAddresses.0.zone": { ...refused(2), given: supplied },
  "zones.0.name": { value: 2 },
  "zones.0.cidr": { value: "10.250.0.0/20" },
  "zones.0.natGateway.sku": refused("StandardV2"),
  "zones.0.natGateway.ipAddresses.0.name": { value: "another", given: suppliedInZone },
  "zones.0.natGateway.ipAddresses.0.resourceGroup": { value: "another", given: suppliedInZone },
};
const DDOS_PLAN = networkId("hub", "ddosProtectionPlans/plan");

/** These go to providerStatus, and have a test below. */
const NOT_FOR_AZURE = ["spec.providerConfig.zoned", "spec.providerConfig.identity.acrAccess"];
const FIELDS = fieldsOf(infrastructureSchema).filter((field) => !NOT_FOR_AZURE.includes(field));

let world: World;

beforeAll(async () => {
  world = await installation();
});

// ARM's budget of reads refills with time.
beforeEach(() => world.pass(2000));

describe.each<{ where: string; vnet: object; own: Record<string, Trial> }>([
  {
    where: "a VNet of its own",
    vnet: { cidr: "10.250.0.0/16" },
    own: {
      "vnet.cidr": { value: "10.250.0.0/17" },
      ddosProtectionPlanID: { value: DDOS_PLAN },
      "vnet.name": missing("needs both name and resourceGroup"),
      "vnet.resourceGroup": missing("needs both name and resourceGroup"),
    },
  },
  {
    where: "someone else's VNet",
    vnet: { name: "hub-vnet", resourceGroup: "hub" },
    own: {
      "vnet.cidr": refused("10.250.0.0/17"),
      ddosProtectionPlanID: refused(DDOS_PLAN),
      "vnet.name": { value: "another" },
      "vnet.resourceGroup": { value: "another" },
    },
  },
])("an Infrastructure in $where", ({ vnet, own }) => {
  it.each(FIELDS)("does not ignore %s", (field) => {
    const object = infrastructure({ vnet, ...(field.includes(".zones.") ? ZONES : WITH_NAT) });
    return expectEffect(world, object, field, trialFor({ ...TRIALS, ...own }, field));
  });
});

it.each([true, false])("passes zoned and acrAccess on in providerStatus: %s", async (value) => {
  const fresh = await installation();
  const type = "Microsoft.ManagedIdentity/userAssignedIdentities";
  await fresh.portal.put(`${groupId("hub")}/providers/${type}/nodes`, { location });
  const config = { zoned: value, identity: { ...IDENTITY, acrAccess: value } };
  await writesOf(fresh, () => fresh.api.apply(infrastructure(WITH_NAT, config)));

  expect((await statusIn(fresh)).providerStatus).toMatchObject({
    zoned: value,
    identity: { acrAccess: value },
  });
});

it("warns of the sku of a gateway that is not enabled", () => {
  const object = infrastructure({ ...WITH_NAT, natGateway: { enabled: false } });
  return expectEffect(world, object, `${NETWORKS}.natGateway.sku`, {
    value: "StandardV2",
    effect: "warning",
  });
});
