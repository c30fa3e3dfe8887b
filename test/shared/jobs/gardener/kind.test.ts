import { describe, expect, it } from "vitest";
import { admit } from "../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../shared/kinds.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";
import { collectionOf } from "../../../support/api-client.ts";
import { startIssuer } from "../../../support/issuer.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";
import { World } from "../../../support/world.ts";
import {
  annotated,
  built,
  IN_HUB,
  infra,
  infrastructure,
  SHOOT,
  WORKERS,
  ZONES,
} from "./shoots.ts";

const ORIGIN = { uid: "u", generation: 1, resourceVersion: "1", creationTimestamp: "" };

function problemsOf(next: Manifest, previous?: Manifest) {
  const stored = previous && { ...previous, metadata: { ...previous.metadata, ...ORIGIN } };
  const admission = admit(kinds, next, stored);
  return admission.ok ? [] : admission.problems.map(formatProblem);
}

const nat = (natGateway: object) => infrastructure({ ...WORKERS, natGateway });
const zones = (...list: object[]) => infrastructure({ ...ZONES, zones: list });
const ip = { name: "ip", resourceGroup: "hub" };
const first = { name: 1, cidr: "10.250.0.0/19" };

describe("a new Infrastructure", () => {
  it.each([
    ['spec.type: must be "azure"', infrastructure(WORKERS, {}, { type: "aws" })],
    ["resourceGroup: is not supported", infrastructure(WORKERS, { resourceGroup: { name: "x" } })],
    ["workers: set either this or zones", infrastructure({})],
    ["workers: set either this or zones", infrastructure({ ...WORKERS, ...ZONES })],
    ["workers: has host bits set; use 10.0.0.0/24", infrastructure({ workers: "10.0.0.1/24" })],
    ["workers: must be an IPv4 range", infrastructure({ workers: "fd00::/64" })],
    ["is outside the VNet", infrastructure({ ...WORKERS, vnet: { cidr: "10.0.0.0/16" } })],
    ["needs both name and resourceGroup", infrastructure({ ...WORKERS, vnet: { name: "hub" } })],
    [
      "vnet.cidr: cannot be set",
      infrastructure({ ...WORKERS, vnet: { ...IN_HUB.vnet, cidr: "10.0.0.0/8" } }),
    ],
    [
      "the shoot's own group",
      infrastructure({ ...WORKERS, vnet: { name: "hub", resourceGroup: SHOOT } }),
    ],
    [
      "not a valid VNet name",
      infrastructure({ ...WORKERS, vnet: { name: "../x", resourceGroup: "hub" } }),
    ],
    ["zones: needs zoned: true", infrastructure(ZONES, { zoned: false })],
    ["vnet.cidr: is required with zones", infrastructure({ zones: ZONES.zones })],
    ["natGateway: goes with workers", infrastructure({ ...ZONES, natGateway: { enabled: true } })],
    ["zone 1 is listed twice", zones(first, { name: 1, cidr: "10.250.32.0/19" })],
    ["overlaps zone 1", zones(first, { name: 2, cidr: "10.250.1.0/24" })],
    [
      "sku: StandardV2 spans",
      zones({ ...first, natGateway: { enabled: true, sku: "StandardV2" } }),
    ],
    ["is used twice", zones({ ...first, natGateway: { enabled: true, ipAddresses: [ip, ip] } })],
    ["must be from 4 to 120", nat({ enabled: true, idleConnectionTimeoutMinutes: 121 })],
    ["zone: needs enabled: true", nat({ zone: 1 })],
    ["zone: is required with ipAddresses", nat({ enabled: true, ipAddresses: [ip] })],
    [
      "must be the gateway's zone, 1",
      nat({ enabled: true, zone: 1, ipAddresses: [{ ...ip, zone: 2 }] }),
    ],
    ["zone: StandardV2 spans", nat({ enabled: true, sku: "StandardV2", zone: 1 })],
    ["must be one of reconcile, migrate", annotated(infra, "migrat")],
    ["namespace: names the network", { ...infra, metadata: { name: "infra", namespace: "a" } }],
  ])("is refused with: %s", (problem, manifest) => {
    expect(problemsOf(manifest)).toEqual([expect.stringContaining(problem)]);
  });

  it("may name another namespace's Secret only if an admin of all writes it", async () => {
    const issuer = await startIssuer(() => new VirtualClock().now());
    try {
      const world = new World(issuer.settings);
      const api = world.api.as(await issuer.token([`admin:${SHOOT}`]));
      const borrower = infrastructure(
        WORKERS,
        {},
        { secretRef: { name: "x", namespace: "other" } },
      );
      const refused = await api.request("POST", collectionOf(infra), borrower);
      expect([refused.status, refused.body.message]).toEqual([
        403,
        expect.stringContaining("secretRef"),
      ]);
      expect((await api.request("POST", collectionOf(infra), infra)).status).toBe(201);
    } finally {
      issuer.close();
    }
  });
});

describe("an edit", () => {
  it.each([
    ["region: cannot change", infra, infrastructure(WORKERS, {}, { region: "eastus" })],
    ["zoned: cannot change", infra, infrastructure(WORKERS, { zoned: false })],
    ["workers: cannot change", infra, infrastructure({ workers: "10.250.0.0/18" })],
    ["which VNet is used cannot change", infra, infrastructure(IN_HUB)],
    [
      "can only grow",
      zones(first),
      infrastructure({ zones: [first], vnet: { cidr: "10.250.0.0/17" } }),
    ],
    ["zone 2 must keep its subnet", infrastructure(ZONES), zones(first)],
    ["one zone must take over", infra, zones({ name: 1, cidr: "10.250.64.0/19" })],
  ])("is refused with: %s", async (problem, before, after) => {
    const world = await built(before.spec.providerConfig.networks);
    expect(problemsOf(after, await world.api.get(infra))).toEqual([
      expect.stringContaining(problem),
    ]);
  });
});
