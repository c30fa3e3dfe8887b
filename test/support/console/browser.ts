import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import { chromium, type Browser, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../programs.ts";

const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--no-proxy-server",
  // No name resolves, so the browser can reach nothing but loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

interface Options {
  /** Chromium logs an error for each request that fails. These are the ones that the test causes. */
  failures?: RegExp;
  /** Lets the test move the page's time with `page.clock`. */
  clock?: boolean;
}

/** Starts Chromium for this file. A test fails on any error, CSP violation or foreign request. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args: FLAGS });
  });
  afterAll(() => browser.close());

  return async (url: string, { failures, clock }: Options = {}) => {
    const page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      locale: "en-GB",
      timezoneId: "UTC",
      // The local stack's authority is its own.
      ignoreHTTPSErrors: true,
    });
    page.setDefaultTimeout(60_000);
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(String(error)));
    // A CSP violation is logged as an error too.
    page.on("console", (message) => {
      const text = message.text();
      const isCaused = text.startsWith("Failed to load resource") && failures?.test(text);
      if (message.type() === "error" && !isCaused) problems.push(text);
    });
    page.on("request", (request) => {
      const isOwn = new URL(request.url()).origin === new URL(url).origin;
      if (!isOwn) problems.push(`a request to ${request.url()}`);
    });
    onTestFinished(async () => {
      await page.close();
      assert.deepEqual(problems, []);
    });
    if (clock) await page.clock.install();
    await page.goto(url);
    return page;
  };
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name, exact: true });
}

export function rowsOf(page: Page, table: string) {
  return page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
}

export function focused(page: Page) {
  return page.evaluate<string>("document.activeElement.textContent");
}

/** Presses Tab until the focus is on the control with this text. */
export async function tabTo(page: Page, text: string) {
  for (let presses = 0; presses < 40; presses += 1) {
    await page.keyboard.press("Tab");
    if ((await focused(page)) === text) return;
  }
  throw new Error(`Tab does not reach ${text}`);
}

/** Saves a picture, if SLIPWAY_SCREENSHOTS names a folder for it. */
export async function photograph(page: Page, name: string, height?: number) {
  const folder = process.env["SLIPWAY_SCREENSHOTS"];
  if (!folder) return;
  const clip = height ? { x: 0, y: 0, width: page.viewportSize()!.width, height } : undefined;
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true, clip });
}

/** Axe, in both colour schemes and in a narrow window. */
export async function expectAccessible(page: Page, name: string) {
  await page.evaluate(axe.source);
  const looks = [
    ["narrow", "light", 380],
    ["dark", "dark", 1280],
    ["light", "light", 1280],
  ] as const;
  for (const [look, colorScheme, width] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await photograph(page, `${name}-${look}`);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`);
    expect(found, `${name}, ${look}`).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), look).toBe(width);
  }
}
