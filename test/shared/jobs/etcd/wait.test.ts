import { describe, expect, it } from "vitest";
import { RESTARTED_AT } from "../../../../shared/jobs/etcd/kind.ts";
import { parseLabelSelector } from "../../../../shared/api/selectors/labels.ts";
import { meets } from "../../../../shared/model/label-selector.ts";
import { HOUR, MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { KUBE_HOST, workloadCluster } from "../../../support/kubeconfig.ts";
import { cluster } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { etcd, readiness, ROLE } from "./etcds.ts";

const wait = readiness();
const READY = [etcd("events"), etcd("main")];
const FAILING = [etcd("events"), etcd("main", { lastError: "disk full" })];

/** A seed that lists `seed.etcds`, one to a page, and notes when each poll began. */
async function seedWith(etcds: ReturnType<typeof etcd>[], spec: object = {}) {
  const world = new World();
  const seed = { world, etcds, status: 200, polledAt: [] as number[] };
  world.hosts.set(KUBE_HOST, async ({ url: { pathname, searchParams: query } }) => {
    if (pathname === "/version") return { status: 200, body: '{"gitVersion": "v1.34.3"}' };
    const selector = query.get("labelSelector")!;
    const index = Number(query.get("continue"));
    if (index === 0 && !selector.includes("sapcloud")) seed.polledAt.push(world.clock.now());
    const matching = seed.etcds.filter(({ metadata }) =>
      parseLabelSelector(selector).every((each) => meets(each, metadata.labels)),
    );
    const metadata = { continue: index + 1 < matching.length ? String(index + 1) : "" };
    const items = matching.slice(index, index + 1);
    return { status: seed.status, body: JSON.stringify({ items, metadata }) };
  });
  await world.api.apply(...workloadCluster(), readiness(spec));
  const status = async () => (await world.api.get(wait)).status;
  const poll = (count: number) => world.until(async () => (await status())?.polls === count);
  const verdict = async () => {
    await world.until(async () => (await status())?.finishedAt);
    return { ...(await status()), ...(await world.api.condition(wait)) };
  };
  return Object.assign(seed, { current: status, poll, verdict });
}

describe("a wait", () => {
  it("polls at once, then at the fixed interval, until there is no finding", async () => {
    const seed = await seedWith([etcd("main")]);
    const start = seed.world.clock.now();
    await seed.poll(3);
    expect(await seed.current()).toMatchObject({ phase: "Waiting", findings: ["1 of 2 found"] });

    seed.etcds = READY;
    expect(await seed.verdict()).toMatchObject({ phase: "Ready", status: "True", polls: 4 });
    expect(seed.polledAt.map((at) => Math.floor((at - start) / SECOND))).toEqual([0, 5, 10, 15]);
  });

  it("finds Etcd objects under either label, and counts each once", async () => {
    const old = { "garden.sapcloud.io/role": "controlplane" };
    const seed = await seedWith([etcd("a", {}, { labels: { ...old, ...ROLE } })]);
    await seed.poll(1);
    expect((await seed.current()).findings).toEqual(["1 of 2 found"]);

    seed.etcds.push(etcd("b", {}, { labels: old }), etcd("c", { ready: false }, { labels: {} }));
    expect(await seed.verdict()).toMatchObject({ phase: "Ready" });
  });

  it("takes a selector of its own", async () => {
    const selector = { matchExpressions: [{ key: "role", operator: "In", values: ["a", "b"] }] };
    const own = etcd("own", {}, { labels: { role: "b" } });
    const seed = await seedWith([own, ...FAILING], { selector, count: 1 });

    expect(await seed.verdict()).toMatchObject({ phase: "Ready", polls: 1 });
  });

  it("fails at once when the list does", async () => {
    const seed = await seedWith([]);
    await seed.poll(1);
    seed.status = 503;

    expect(await seed.verdict()).toMatchObject({
      reason: "ListFailed",
      severity: "Error",
      polls: 2,
    });
  });

  it("puts up with an Etcd's error through poll 36, and no longer at poll 37", async () => {
    const seed = await seedWith(FAILING);
    await seed.poll(36);
    expect(await seed.current()).toMatchObject({ phase: "Waiting" });

    expect(await seed.verdict()).toMatchObject({
      phase: "Failed",
      polls: 37,
      message: "Etcd main reports an error: disk full",
    });
  });

  it("counts every poll, so a first error at poll 37 is severe", async () => {
    const seed = await seedWith([]);
    await seed.poll(36);
    seed.etcds = FAILING;

    expect(await seed.verdict()).toMatchObject({ reason: "EtcdError", polls: 37 });
  });

  it("times out with the last findings", async () => {
    const conditions = [{ type: "AllMembersUpdated", status: "False" }];
    const seed = await seedWith([etcd("events"), etcd("main", { conditions })]);

    const { phase, message, startedAt, finishedAt } = await seed.verdict();
    expect([phase, message]).toEqual([
      "TimedOut",
      "not ready after 5m: Etcd main has AllMembersUpdated=False",
    ]);
    expect(Date.parse(finishedAt) - Date.parse(startedAt)).toBe(5 * MINUTE);
  });

  it("waits for a WorkloadCluster that has yet to be applied", async () => {
    const seed = await seedWith(READY, { workloadClusterRef: { name: "late" } });
    await seed.poll(2);
    expect((await seed.current()).findings[0]).toContain("WorkloadCluster default/late does not");

    await seed.world.api.apply(...workloadCluster(undefined, {}, "late"));
    expect(await seed.verdict()).toMatchObject({ phase: "Ready" });
  });

  it.each([
    [{ interval: "10ms" }, "spec.interval: must be at least 1s"],
    [{ timeout: "5" }, "spec.timeout: must be a duration"],
    [{ selector: { matchLabels: { a: "b,c" } } }, 'spec.selector: "b,c" cannot be in a label'],
  ])("is refused with %j", async (spec, problem) => {
    await expect(new World().api.apply(readiness(spec))).rejects.toThrow(problem);
  });
});

describe("the count and the deadline stand through", () => {
  it("every message coming twice", async () => {
    const seed = await seedWith(FAILING);
    seed.world.intercept = async ({ target }, proceed) => {
      if (target === "bus") await proceed();
      return proceed();
    };

    expect(await seed.verdict()).toMatchObject({ polls: 37 });
    expect(seed.polledAt).toHaveLength(37);
    expect(seed.polledAt[36]! - seed.polledAt[0]!).toBeGreaterThan(179 * SECOND);
  });

  it("a crash in the middle of a poll, and wake-ups between two", async () => {
    const seed = await seedWith([]);
    await seed.poll(10);
    const { deadline } = await seed.current();
    await seed.world.api.patch(wait, { metadata: { labels: { team: "a" } } });
    await seed.world.pass(SECOND);
    expect(seed.polledAt).toHaveLength(10);

    seed.world.intercept = async ({ target }, proceed) => {
      if (target !== "outbound") return proceed();
      seed.world.intercept = (_, next) => next();
      return seed.world.crash();
    };
    await seed.poll(11);
    expect(await seed.verdict()).toMatchObject({
      phase: "TimedOut",
      deadline,
      finishedAt: deadline,
    });
  });
});

describe.each([
  ["Ready", READY, {}],
  ["Failed", FAILING, { severeThreshold: "0" }],
  ["TimedOut", [], { timeout: "7s" }],
])("%s is final:", (phase, etcds, spec) => {
  it("a resync, a label or a new Secret starts no new wait", async () => {
    const seed = await seedWith(etcds, spec);
    await seed.verdict();
    await seed.world.settle();
    const verdict = await seed.verdict();
    expect(verdict.phase).toBe(phase);

    await seed.world.api.patch(wait, { metadata: { labels: { team: "a" } } });
    await seed.world.api.patch(workloadCluster()[0], { stringData: { other: "value" } });
    await seed.world.pass(HOUR);
    expect(await seed.verdict()).toEqual(verdict);
    expect(seed.polledAt).toHaveLength(verdict.polls);
  });

  it.each([
    ["reconcile", (world: World) => world.api.reconcile(wait)],
    ["a spec change", (world: World) => world.api.patch(wait, { spec: { count: 1 } })],
    ["the annotation", (world: World) => world.api.annotate(wait, { [RESTARTED_AT]: "again" })],
  ])("%s does, and the old verdict no longer counts", async (_, ask) => {
    const seed = await seedWith(etcds, spec);
    await seed.verdict();
    const polls = seed.polledAt.length;
    seed.etcds = READY;

    await ask(seed.world);
    expect(await seed.world.api.isReady(wait)).toBe(false);
    await seed.world.settle();
    expect(await seed.verdict()).toMatchObject({ phase: "Ready", polls: 1 });
    expect(seed.polledAt).toHaveLength(polls + 1);
  });
});

it("the write that annotates a restart also withdraws Ready", async () => {
  const seed = await seedWith(READY);
  await seed.verdict();

  const { status } = await seed.world.api.annotate(wait, { [RESTARTED_AT]: "again" });
  expect(status).toEqual({ phase: "Waiting", polls: 0, observedGeneration: 0 });
});

it("a Cluster that names one shows its verdict", async () => {
  const seed = await seedWith([], { timeout: "20s" });
  const { world } = seed;
  await world.api.apply(cluster());
  await world.api.annotate(cluster(), { "slipway.dev/etcd-readiness": "etcd" });
  const shown = () => world.api.condition(cluster(), "EtcdReady");
  await seed.poll(2);
  expect(await shown()).toMatchObject({ status: "False", reason: "Polling" });

  await world.settle();
  expect(await shown()).toMatchObject({
    reason: "TimedOut",
    message: "EtcdReadiness default/etcd: not ready after 20s: 0 of 2 found",
  });

  seed.etcds = READY;
  await world.api.reconcile(wait);
  await world.settle();
  expect(await shown()).toMatchObject({ status: "True" });

  await world.api.annotate(cluster(), { "slipway.dev/etcd-readiness": null });
  await world.settle();
  expect(await shown()).toBeUndefined();
});
