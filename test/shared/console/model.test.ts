import { expect, test } from "vitest";
import {
  fleetLink,
  tokenFromLink,
  pastedToken,
  placeOf,
} from "../../../shared/console/model/address.ts";
import { thresholdsOf, ticksFor, valuesOf } from "../../../shared/console/model/analysis.ts";
import { CARD, diagramOf } from "../../../shared/console/model/diagram.ts";
import { NO_FILTERS } from "../../../shared/console/model/fleet.ts";
import { linksOf, resourcesOf, typeName } from "../../../shared/console/model/network.ts";
import { fleetPace, nextDelay } from "../../../shared/console/model/pace.ts";
import { summarize } from "../../../shared/console/model/state.ts";
import { duration } from "../../../shared/console/model/time.ts";
import { lanesOf, notablePass, passesOf } from "../../../shared/console/model/timeline.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

test.each([
  ["result[0] >= 0.95", ["passes ≥ 0.95"]],
  ["0.95 <= result", ["passes ≥ 0.95"]],
  ["len(result) > 0 && result[0] < 1e-3", ["passes < 0.001"]],
  ["isNaN(result) or (default(result[0], 1) == 0)", ["passes = 0"]],
  ["result[0] < 5 && result[0] > -1", ["passes > -1", "passes < 5"]],
  ["all(result, {# < 0.3})", ["passes < 0.3"]],
  ["result[0] * 100 > 95", []],
  ["!(len(result) > 0 && result[0] > 1 && len(result) < 9)", []],
  ["result[1] > 1", []],
  ["result[0] > {{args.secret}}", []],
])("the lines of %s", (successCondition, labels) => {
  expect(thresholdsOf({ successCondition }).map(({ label }) => label)).toEqual(labels);
});

test("two conditions on one number share a line", () => {
  const conditions = { successCondition: "result >= 1", failureCondition: "result < 1" };
  expect(thresholdsOf(conditions)).toEqual([{ value: 1, label: "passes ≥ 1, fails < 1" }]);
});

test.each([
  ["0", [0]],
  ["[0.5,NaN,+Inf,2,… 3 more]", [0.5, 2]],
  ["[]", []],
])("the measurement %s plots as %j", (value, values) => {
  expect(valuesOf({ phase: "Successful", finishedAt: "", value })).toEqual(values);
});

test.each([[[0]], [[1, 1]], [[0.87, 0.99]], [[-5, 3e9]], [[0.3, 0.1 + 0.2]]])(
  "a few ticks enclose %j",
  (values) => {
    const ticks = ticksFor(values);
    expect(ticks[0]).toBeLessThan(Math.min(...values));
    expect(ticks.at(-1)).toBeGreaterThan(Math.max(...values));
    expect(ticks.length).toBeLessThan(8);
  },
);

test("filters survive the address, and a name cannot lead to another path", () => {
  const filters = { ...NO_FILTERS, text: "a&b=c #?/é", state: "Ready" };
  expect(placeOf(fleetLink(filters, 3))).toEqual({ view: "fleet", filters, page: 3 });
  expect(placeOf("#/?page=-1")).toMatchObject({ page: 1 });
  for (const fragment of ["#/rollout/../x", "#/rollout/a/%2e%2e", "#/secret/a/b", "#/rollout/a"]) {
    expect(placeOf(fragment)).toEqual({ view: "unknown" });
  }
  expect(tokenFromLink("#token=a+b%3D")).toBe("a+b=");
});

test.each(["a.b", ' "a.b"\r\n', "\uFEFFBearer a.b", '{ "accessToken": "a.b", "tenant": "t" }'])(
  "%j is taken as a token",
  (pasted) => {
    expect(pastedToken(pasted)).toBe("a.b");
  },
);

test.each([
  ["True", "Succeeded", false, "Ready"],
  ["Unknown", "", false, "Progressing"],
  ["False", "Creating", false, "Progressing"],
  ["False", "Retrying", false, "Failing"],
  ["False", "NoReference", false, "Waiting"],
  ["False", "ObserveOnly", false, "Waiting"],
  ["False", "Paused", false, "Paused"],
  ["False", "Waiting", true, "Deleting"],
  ["False", "Failed", true, "Failing"],
])("Ready %s for %s, deleting %s, is %s", (status, reason, isDeleting, state) => {
  expect(summarize({ status, reason, message: "" }, isDeleting).state).toBe(state);
});

test("a large or quiet fleet is read less often", () => {
  const delays = (rows: number) => [0, 99].map((quiet) => nextDelay(fleetPace(rows), quiet));
  expect([0, 1000, 1e6].map(delays)).toEqual([
    [5000, 30_000],
    [30_000, 60_000],
    [60_000, 120_000],
  ]);
  expect([40, 1250, 90_000, 3_600_000].map(duration)).toEqual(["40ms", "1.3s", "1m 30s", "1h"]);
});

test("a creation is one timeline, which quiet resyncs do not displace", async () => {
  const world = await World.withIdentity();
  await world.api.apply(azureCluster());
  await world.pass(40 * MINUTE);
  const passes = passesOf(await world.api.runs(azureCluster()));
  expect(passes[0]![0].trigger).toBe("Resync");
  const { lanes, length } = lanesOf(notablePass(passes)!, world.clock.now());
  expect(length).toBeLessThan(MINUTE);
  const spansOf = (name: string) => lanes.find(({ phase }) => phase === name)!.spans;
  const [waiting, working] = spansOf("nat-gateways");
  expect(waiting).toEqual({ activity: "Waiting", from: 0, to: spansOf("public-ips").at(-1)!.to });
  expect(working).toMatchObject({ activity: "Working", from: waiting!.to });
  expect(new Set(lanes.map(({ activity }) => activity))).toEqual(new Set(["Done"]));
});

test("a private cluster with a bastion has every resource drawn, and none on another", async () => {
  const world = await World.withIdentity();
  const networkSpec = {
    apiServerLB: { type: "Internal" },
    controlPlaneOutboundLB: { frontendIPsCount: 2 },
  };
  const manifest = azureCluster("demo", { networkSpec, bastionSpec: { azureBastion: {} } });
  await world.api.apply(manifest);
  await world.settle();
  const object = await world.api.get(manifest);
  const { cards, vnet, wires, height } = diagramOf(resourcesOf(object), linksOf(object));

  expect([vnet!, ...cards].map(({ resource }) => resource.id).sort()).toEqual(
    resourcesOf(object)
      .map(({ id }) => id)
      .sort(),
  );
  for (const card of cards) {
    const near = cards.filter(({ x, y }) => x === card.x && Math.abs(y - card.y) < CARD.height);
    expect(near).toEqual([card]);
    expect(card.y + CARD.height).toBeLessThan(height);
  }
  const wired = new Set(wires.flatMap(({ from, to }) => [from, to]));
  const loose = cards.filter((card) => !wired.has(card)).map(({ resource }) => typeName(resource));
  expect(loose.sort()).toEqual(["DNS link", "DNS record", "DNS zone", "Resource group"]);
});
