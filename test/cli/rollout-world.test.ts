import { expect, test } from "vitest";
import { remove } from "../../cli/delete/remove.ts";
import { renderDescription } from "../../cli/render/description.ts";
import { renderList } from "../../cli/render/list.ts";
import { showStatus } from "../../cli/rollout/status.ts";
import { steer } from "../../cli/rollout/steer.ts";
import { gate, GATE, rollout, Shop, template } from "../shared/jobs/rollout/scenes.ts";
import { commandIn } from "./command.ts";
import { kindNamed } from "./objects.ts";

const kind = kindNamed("Rollout");
const address = { kind, namespace: "default", name: "shop" };
const WATCH = { watch: true, json: false, timeout: Infinity, interval: 0 };

test("a release is planned, aborted, retried, promoted and followed to its end", async () => {
  const shop = await Shop.running();
  const { client, terminal, wait, lines } = commandIn(shop.world);
  const plan = await shop.world.api.plan(rollout({}, { template: template("v2") }));
  expect(plan.releases).toMatchObject([{ object: "Rollout default/shop", action: "release" }]);

  await shop.pausedOn("v2");
  const list = renderList(kind, [await client.get(address)], { withNamespace: false, now: 0 });
  expect(list[1]).toMatch(/^shop +Paused +2 +1\/2 +20 /);
  await steer(client, address, { action: "abort" }, wait, terminal);
  expect(lines).toContain("Traffic: stable 100%, canary 0%");
  await steer(client, address, { action: "retry" }, wait, terminal);
  await shop.reaches("Paused");
  await steer(client, address, { action: "promote" }, wait, terminal);
  await showStatus(client, address, WATCH, terminal);

  expect(lines).toContain("Promoting revision 2 at step 1.");
  expect(lines.at(-1)).toMatch(/Healthy$/);
  await remove(client, [address], { wait }, terminal);
  expect(lines.at(-1)).toBe("Rollout default/shop is gone.");
});

test("a failed analysis fails the command with its query, values and threshold", async () => {
  const metric = { successCondition: "result[0] > 100", count: 3, interval: "5s", failureLimit: 2 };
  const manifest = rollout({ steps: [{ setWeight: 20 }, { analysis: GATE }] });
  const shop = await Shop.running(manifest, gate(metric));
  const { client, terminal, lines } = commandIn(shop.world);
  await shop.release("v2");

  const error = await showStatus(client, address, WATCH, terminal).catch((thrown) => thrown);
  const [run] = await shop.analysisRuns();
  const [{ metadata, measurements }] = run.status.metricResults;
  for (const fact of [metadata.ResolvedPrometheusQuery, measurements[0].value, "result[0] > 100"]) {
    expect(error.lines.join("\n")).toContain(fact);
  }
  expect(lines.join("\n")).toMatch(/passes if result\[0\] > 100\n[^]*: Failed/);

  const described = (name: string, object: typeof run) =>
    renderDescription({ kind: kindNamed(name), object, runs: [], events: [] }, 0).join("\n");
  expect(described("AnalysisRun", run)).toMatch(/Metrics:\n.*Failed; passes if/);
  expect(described("Rollout", await client.get(address))).toMatch(/History:[^]*Aborted/);
});
