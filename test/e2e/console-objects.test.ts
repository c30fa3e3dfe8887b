import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { MINUTE, SECOND } from "../../shared/runtime/clock.ts";
import { analysis, metric } from "../shared/jobs/rollout/analysis/prometheus.ts";
import { GATE, PAUSE, rollout, Shop } from "../shared/jobs/rollout/scenes.ts";
import {
  button,
  expectAccessible,
  focused,
  photograph,
  rowsOf,
  tabTo,
  useBrowser,
} from "../support/console/browser.ts";
import { serveWorld, SIGN_IN, TOKENS } from "../support/console/site.ts";
import { azureCluster } from "../support/manifests.ts";
import { World } from "../support/world.ts";

const open = useBrowser();
const MARKUP = `<img src=x onerror="alert(1)"><b>&amp;</b>`;

async function visit(world: World, path: string, token = TOKENS.operator, failures?: RegExp) {
  const site = await serveWorld(world);
  const page = await open(site.link(token), { failures });
  await page.goto(`${site.url}#/${path}`);
  return { site, page };
}

function heading(page: Page, state: string) {
  return page.getByRole("status").getByText(state, { exact: true }).waitFor();
}

async function confirm(page: Page, label: string) {
  await page.getByRole("dialog").getByRole("button", { name: label }).click();
}

/** Paused at step 2, after five minutes of measurements. */
async function pausedShop(metrics = [metric({ interval: "30s", count: 10, failureLimit: 1 })]) {
  const steps = [{ setWeight: 20 }, { analysis: GATE }, PAUSE, { setWeight: 60 }, PAUSE];
  const shop = new Shop(rollout({ steps }), SIGN_IN);
  await shop.deploy(
    analysis("AnalysisTemplate", { metrics, args: [{ name: "limit", value: "0.3" }] }),
  );
  const rates = [0.97, 0.98, 0.96, 0.87, 0.94, 0.97, 0.99, 0.98, 0.99, 0.98];
  const seconds = [0.21, 0.19, 0.22, 0.28, 0.25, 0.2, 0.18, 0.19, 0.17, 0.18];
  shop.prometheus.answer = (query) => (query === "latency" ? seconds : rates).shift() ?? 1;
  await shop.pausedOn("v2");
  return shop;
}

test("a cluster's phases and network follow its creation, and drift shows in its Events", async () => {
  const world = await World.withIdentity(SIGN_IN);
  const harbour = azureCluster("harbour");
  await world.api.apply(harbour);
  await world.pass(18 * SECOND);
  const { page } = await visit(world, "azurecluster/default/harbour", TOKENS.operator, /404/);
  await heading(page, "Progressing");
  const phase = (name: string) =>
    rowsOf(page, "Phases").filter({ has: page.getByRole("rowheader", { name }) });
  expect(await phase("nat-gateways").textContent()).toContain("Working");
  expect(await phase("subnets").textContent()).toContain("waits for NAT gateway");
  await page.getByText("Azure is working on: PUT harbour-node-natgw").waitFor();
  const gateway = page.locator(".box", { hasText: "NAT gateway" });
  expect(await gateway.textContent()).toContain("Creating");
  expect(await page.locator(".wire").count()).toBe(8);
  await expectAccessible(page, "creating");
  await photograph(page, "console", 960);

  await world.settle();
  await heading(page, "Ready");
  expect(await gateway.textContent()).toContain("Ready");
  await world.portal.edit(
    "harbour-controlplane-nsg",
    (body) => (body.properties.securityRules = []),
  );
  await world.api.reconcile(harbour);
  await world.settle();
  await button(page, "Drift only (1)").click();
  await expect
    .poll(() => rowsOf(page, "Events").allTextContents())
    .toEqual([expect.stringMatching(/^DriftRepaired.*controlplane-nsg/)]);

  await world.api.delete(harbour);
  await world.settle();
  await page.getByText("It may have been deleted").waitFor();
});

test("a rollout plots its metrics, and is promoted, aborted and retried by keyboard", async () => {
  const timing = { interval: "30s", count: 10, failureLimit: 1 };
  const latency = { ...timing, name: "latency", successCondition: "result[0] < {{args.limit}}" };
  const shop = await pausedShop([metric(timing), metric(latency, { query: "latency" })]);
  const { page, site } = await visit(shop.world, "rollout/default/shop");
  await heading(page, "Paused");
  expect(await page.locator("[aria-current=step]").textContent()).toContain("Step 2");
  expect(await page.locator(".weights").textContent()).toBe("Stable 80%Canary 20%");
  expect(await page.locator(".threshold").allTextContents()).toEqual([
    "passes ≥ 0.9",
    "passes < 0.3",
  ]);
  const plot = page.getByRole("img", { name: "success-rate: 10 measurements" });
  const [line, failed, passed] = await Promise.all(
    [".threshold line", ".mark.bad", ".mark.good"].map((each) =>
      plot.locator(each).first().boundingBox(),
    ),
  );
  expect(failed!.y).toBeGreaterThan(line!.y);
  expect(passed!.y).toBeLessThan(line!.y);
  await expectAccessible(page, "rollout");

  const press = async (label: string) => {
    await tabTo(page, label);
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor();
    expect(await focused(page)).toBe("Cancel");
  };
  const accept = async (label: string, answer: string) => {
    await tabTo(page, label);
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText(answer).waitFor();
  };
  await press("Promote");
  await expectAccessible(page, "confirmation");
  await accept("Promote", "revision 2, step 2 is to be promoted");
  await shop.reaches("Paused");
  await page.getByText("Canary 60%").waitFor();
  expect(await focused(page)).toBe("Promote");
  await press("Promote fully");
  await page.keyboard.press("Escape");
  await press("Abort");
  await accept("Abort", "is to be aborted");
  await shop.reaches("Degraded");
  await heading(page, "Degraded");
  expect(await page.locator("[aria-current=step]").textContent()).toMatch(/^Step 4.*Aborted$/);
  await expectAccessible(page, "aborted");
  await press("Retry");
  await accept("Retry", "is to start again");

  const sent = site.calls.filter(({ body }) => body);
  expect(sent.map(({ path, body }) => [path.split("/").at(-1), JSON.parse(body)])).toEqual([
    ["promote", { revision: 2, step: 2 }],
    ["abort", { revision: 2 }],
    ["retry", { revision: 2 }],
  ]);
});

test("a button pressed before the last dialog's closing is reported gets its own dialog", async () => {
  const shop = await pausedShop();
  const { page, site } = await visit(shop.world, "rollout/default/shop", TOKENS.operator);
  await button(page, "Promote").click();
  await page.getByRole("dialog").waitFor();
  await page.evaluate(`{
    document.querySelector("dialog").close("confirmed");
    document.querySelector(".steering .danger").click();
  }`);

  await page.getByRole("alert").getByText("is to be promoted").waitFor();
  await page.getByRole("dialog").getByRole("button", { name: "Abort" }).waitFor();
  const sent = site.calls.filter(({ body }) => body);
  expect(sent.map(({ path }) => path.split("/").at(-1))).toEqual(["promote"]);
});

test("a promote that is confirmed after the release has moved on skips no gate", async () => {
  const shop = await pausedShop();
  const { page } = await visit(shop.world, "rollout/default/shop", TOKENS.operator, /409/);
  await button(page, "Promote").click();
  await shop.promote();
  await shop.reaches("Paused");
  await page.getByText("Canary 60%").waitFor();
  await confirm(page, "Promote");
  await page.getByText("Promote was refused: it is at revision 2, step 4, not step 2").waitFor();

  await button(page, "Promote fully").click();
  await confirm(page, "Promote fully");
  await page.getByText("is to be promoted fully").waitFor();
  await shop.reaches("Healthy");
  await page.getByText("No release is under way").waitFor();
  expect(await button(page, "Abort").isDisabled()).toBe(true);
});

test("a reader cannot steer, and is told why", async () => {
  const shop = await pausedShop();
  const { page } = await visit(shop.world, "rollout/default/shop", TOKENS.reader, /403/);
  await page.getByText("You cannot steer it: this takes the operator role").waitFor();
  for (const label of ["Promote", "Promote fully", "Abort"]) {
    expect(await button(page, label).isDisabled()).toBe(true);
    await button(page, label).press("Enter");
  }
  expect(await page.getByRole("dialog").count()).toBe(0);
});

test("markup in names, queries, messages, Events and the address stays text", async () => {
  const odd = metric({ name: MARKUP, successCondition: "result[0] * 100 > 90" }, { query: MARKUP });
  const shop = await pausedShop([odd]);
  shop.prometheus.answer = {
    status: 400,
    body: JSON.stringify({ status: "error", error: MARKUP }),
  };
  const { page, site } = await visit(shop.world, "rollout/default/shop");
  const expectText = async (within: string) => {
    await page.locator(within).getByText("<img src=x").first().waitFor();
    expect(await page.locator("img, b").count()).toBe(0);
  };
  await page.getByText("There is no line to draw").waitFor();
  expect(await page.locator("h3").textContent()).toBe(MARKUP);
  await shop.release("v3");
  await shop.reaches("Degraded", 30 * MINUTE);
  await expectText(".summary");
  await expectText("table[aria-label=Events]");
  await page.getByRole("link", { name: "Fleet" }).click();
  await expectText(".fleet");
  await page.goto(`${site.url}#/?namespace=${encodeURIComponent(MARKUP)}`);
  await expectText("[role=alert]");
});
