import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EXAMPLE, launch, slipway } from "../cli/slipway.ts";
import { useBrowser } from "../support/console/browser.ts";
import { dataFolder } from "../support/local-stack.ts";
import { pathOf } from "../support/api-client.ts";
import { cluster } from "../support/manifests.ts";
import { connectTo } from "../support/stack-clients.ts";

const open = useBrowser();

test("the link that serve prints opens the console as an operator, and leaves no token behind", async () => {
  const cwd = dataFolder();
  const server = launch(["serve", "--port", "0", "--speed", "20", "--workers", "1"], { cwd });
  onTestFinished(async () => {
    server.child.kill();
    await server.ended;
  });
  let output = "";
  server.child.stdout.on("data", (text) => (output += text));
  await server.printed("Press Ctrl-C");
  const [, link = "", origin = "", token = ""] =
    /Console +((\S+)\/console\/#token=(\S+))/.exec(output) ?? [];

  const page = await open(link);
  await page.getByText("There are no clusters or rollouts yet").waitFor();
  expect(page.url()).toBe(`${origin}/console/#/`);
  const kept = "[Object.values(sessionStorage), localStorage.length, document.cookie]";
  expect(await page.evaluate(kept)).toEqual([[token], 0, ""]);

  expect(await slipway(["apply", "-f", EXAMPLE], { cwd })).toMatchObject({ code: 0 });
  await page.getByRole("link", { name: "harbour" }).first().click();
  await page.getByText("11 of 11 resources ready").waitFor();
  const response = await page.goto(origin);
  expect(response?.url()).toBe(`${origin}/console/`);
  await page.getByText("1–2 of 2").waitFor();

  const data = join(cwd, ".slipway");
  expect(output).not.toContain(
    JSON.parse(readFileSync(join(data, "endpoints.json"), "utf8")).token,
  );
  const operator = connectTo(data).api.as(token);
  const path = pathOf(cluster("harbour"));
  expect(await operator.statusOf("POST", `${path}/reconcile`)).toBe(202);
  expect(await operator.statusOf("DELETE", path)).toBe(403);
  expect(readFileSync(join(data, "slipway.log"), "utf8")).not.toContain(token);
});
