import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { MINUTE } from "../../shared/runtime/clock.ts";
import {
  button,
  expectAccessible,
  focused,
  rowsOf,
  tabTo,
  useBrowser,
} from "../support/console/browser.ts";
import { serveWorld, SIGN_IN, TOKENS } from "../support/console/site.ts";
import { until } from "../support/local-stack.ts";
import { azureCluster, cluster } from "../support/manifests.ts";
import { World } from "../support/world.ts";

const open = useBrowser();
const FLEET = "Clusters and rollouts";
const SHOOT = parseAllDocuments(readFileSync("examples/infrastructure.yaml", "utf8")).map((each) =>
  each.toJS(),
);

async function smallFleet() {
  const world = await World.withIdentity(SIGN_IN);
  await world.api.apply(
    cluster("harbour"),
    azureCluster("harbour", {}, { annotations: {} }),
    azureCluster(
      "jetty",
      { location: "northeurope" },
      { namespace: "team-a", labels: { tier: "gold" } },
    ),
    azureCluster("wharf", { identityRef: { name: "absent" } }),
    ...SHOOT,
  );
  await world.pass(5 * MINUTE);
  return { world, site: await serveWorld(world) };
}

test("the fleet lists every kind, trouble first, and keeps its filters in the address", async () => {
  const { site } = await smallFleet();
  const page = await open(site.link());
  const names = () => rowsOf(page, FLEET).getByRole("link").allTextContents();
  await expect
    .poll(names, { timeout: 60_000 })
    .toEqual(["wharf", "harbour", "harbour", "quay", "jetty"]);
  expect(await rowsOf(page, FLEET).first().textContent()).toContain("Failing");
  await expectAccessible(page, "fleet");

  await page.getByLabel("Region").selectOption("westeurope");
  await page.getByLabel("Kind").selectOption("Cluster");
  await expect.poll(names).toEqual(["harbour"]);
  await button(page, "Clear").click();
  await page.getByLabel("Search").fill("TIER=gold");
  await button(page, /^Ready/).click();
  expect(page.url()).toBe(`${site.url}#/?text=TIER%3Dgold&state=Ready`);
  await page.reload();
  await page.getByRole("link", { name: "jetty" }).click();
  await page.getByText("11 of 11 resources ready").waitFor();
  await page.goBack();
  await page.getByText("1–1 of 1").waitFor();
  await page.getByLabel("Search").fill("nothing");
  await page.getByText("Nothing matches").waitFor();

  await page.goto(`${site.url}#/infrastructure/shoot--harbour--quay/quay`);
  await page.getByText("As a table").click();
  const gateway = rowsOf(page, "Azure resources").filter({ hasText: "NAT gateway" }).first();
  expect(await gateway.textContent()).toMatch(/gateway-z1-ip, shoot--harbour--quay-nodes-z1$/);
  await expectAccessible(page, "infrastructure");
  await page.goto(`${site.url}#/cluster/default/harbour`);
  await page.getByText("11 of 11 resources ready").waitFor();
  await expectAccessible(page, "cluster");
  await page.goto(`${site.url}#/azurecluster/default/wharf`);
  await page.getByText("IdentityNotFound: AzureClusterIdentity default/absent").waitFor();
  await expectAccessible(page, "failing");
});

test("the focus stays on a row that an update moves, and leaves one that goes", async () => {
  const { world, site } = await smallFleet();
  const page = await open(site.link(), { clock: true });
  await page.getByText("1–5 of 5").waitFor();
  await tabTo(page, "wharf");
  await world.api.patch(azureCluster("wharf"), { spec: { identityRef: { name: "identity" } } });
  await world.pass(5 * MINUTE);
  await page.clock.fastForward(MINUTE);
  await button(page, "Failing 0").waitFor();
  expect(await rowsOf(page, FLEET).first().textContent()).not.toContain("wharf");
  expect(await focused(page)).toBe("wharf");
  expect(await page.evaluate("getComputedStyle(document.activeElement).outlineStyle")).toBe(
    "solid",
  );

  await world.api.delete(azureCluster("wharf"));
  await world.until(async () => !(await world.api.get(azureCluster("wharf"))));
  await page.clock.fastForward(MINUTE);
  await page.getByText("1–4 of 4").waitFor();
  expect(await focused(page)).toBe("Fleet");
});

test("a role that is limited to a namespace is told how to see it", async () => {
  const { site } = await smallFleet();
  const page = await open(site.link(TOKENS.team), { failures: /403/ });
  expect(await page.getByRole("alert").textContent()).toContain("type it in Namespace");
  await button(page, "Failing –").waitFor();
  await page.getByLabel("Namespace").fill("team-a");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "jetty" }).click();
  await page.getByText("11 of 11 resources ready").waitFor();
  await page.getByRole("link", { name: "Fleet" }).click();
  await page.getByText("1–1 of 1").waitFor();
  await page.goto(`${site.url}#/azurecluster/default/wharf`);
  await page.getByText('Refused: this takes the reader role in namespace "default"').waitFor();
});

test("a pasted token signs in, and one that lapses asks for another in the same place", async () => {
  const world = new World(SIGN_IN);
  const site = await serveWorld(world);
  const page = await open(`${site.url}#/?kind=Rollout`, { failures: /401/ });
  await page.getByText("az account get-access-token").waitFor();
  const paste = async (text: string) => {
    await page.getByLabel("Bearer token").fill(text);
    await page.keyboard.press("Enter");
  };
  await paste("“curly”");
  await page.getByText("That is not a token").waitFor();
  await paste(` Bearer ${TOKENS.reader} `);
  await page.getByText("There are no clusters or rollouts yet").waitFor();
  await expectAccessible(page, "empty");

  world.restartWith({});
  await page.getByText("Slipway refused the token: the token is not valid").waitFor();
  expect(await page.evaluate("sessionStorage.length")).toBe(0);
  await expectAccessible(page, "sign-in");
  world.restartWith(SIGN_IN);
  await paste(TOKENS.operator);
  expect(await page.getByLabel("Kind").inputValue()).toBe("Rollout");
  await button(page, "Sign out").click();
  await page.reload();
  await page.getByLabel("Bearer token").waitFor();
});

test("while the server is away the fleet is marked stale, and it recovers unaided", async () => {
  const { world, site } = await smallFleet();
  const page = await open(site.link(), { failures: /net::ERR_/ });
  await page.getByText("1–5 of 5").waitFor();
  site.stop();
  await button(page, "Refresh").click();
  await page.getByText("Slipway does not answer. This is what was last read").waitFor();
  expect(await rowsOf(page, FLEET).count()).toBe(5);
  await world.api.apply(azureCluster("pier"));
  await site.resume();
  await page.getByText("1–6 of 6").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a suspended Slipway says so above the fleet, until it is resumed", async () => {
  const { world, site } = await smallFleet();
  await world.api.request("POST", "/suspend");
  const page = await open(site.link(), { clock: true });
  const notice = page.getByText("Nothing is being reconciled: Slipway was suspended by");
  await notice.waitFor();
  await expectAccessible(page, "suspended");
  await world.api.request("POST", "/resume");
  await page.clock.fastForward(2 * MINUTE);
  await notice.waitFor({ state: "detached" });
});

test("1,000 clusters take few requests and a small page, and a hidden tab takes none", async () => {
  const world = await World.withIdentity(SIGN_IN);
  for (let index = 0; index < 1000; index += 1) {
    const name = `edge-${String(index).padStart(4, "0")}`;
    // Paused, or the World would spend minutes on building their networks.
    await world.api.apply(
      cluster(name, { paused: true }),
      azureCluster(name, {}, { annotations: {} }),
    );
  }
  const site = await serveWorld(world);
  const page = await open(site.url, { clock: true });
  const started = performance.now();
  await page.goto(site.link());
  await page.getByText("1–50 of 2,000").waitFor();
  const loaded = performance.now();
  await page.getByLabel("Search").fill("edge-0999");
  await page.getByText("1–2 of 2").waitFor();
  const bytes = site.calls.reduce((sum, call) => sum + call.bytes, 0);
  const [load, filter] = [loaded - started, performance.now() - loaded].map(Math.round);
  console.log(`1,000 clusters: ${bytes} bytes, shown in ${load} ms, filtered in ${filter} ms`);
  await button(page, "Clear").click();
  await button(page, "Next").click();
  await page.getByText("51–100 of 2,000").waitFor();
  expect(await page.locator("*").count()).toBeLessThan(1000);
  const perLook = site.calls.length;
  expect(perLook).toBeLessThanOrEqual(8);

  const setHidden = (hidden: boolean) =>
    page.evaluate(`Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"))`);
  await setHidden(true);
  let sent = 0;
  page.on("request", () => (sent += 1));
  await page.clock.runFor(60 * MINUTE);
  await page.evaluate("fetch('/healthz')");
  expect(sent).toBe(1);
  await setHidden(false);
  await until(() => sent === 1 + perLook);
});
