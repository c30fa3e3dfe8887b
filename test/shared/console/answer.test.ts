import { expect, test } from "vitest";
import { buildConsole } from "../../../scripts/console-files.ts";
import { answerConsole } from "../../../shared/console/answer.ts";

const files = await buildConsole();
const ask = (path: string, init?: RequestInit) =>
  answerConsole(new Request(`https://slipway.test${path}`, init), () => files);

test("the page is checked at each visit, and the files that it names are cached for good", async () => {
  const page = ask("/console/")!;
  expect(page.headers.get("cache-control")).toBe("no-cache");
  const names = [...(await page.text()).matchAll(/(?:src|href)="([^"]+)"/g)].map(
    ([, name]) => name,
  );
  const named = names.map((name) => ask(`/console/${name}`)!.headers);
  expect(named.map((headers) => headers.get("content-type")?.split(";")[0])).toEqual([
    "image/svg+xml",
    "text/css",
    "text/javascript",
  ]);
  for (const headers of named) expect(headers.get("cache-control")).toContain("immutable");
  const headers = { "if-none-match": page.headers.get("etag")! };
  expect(ask("/console/", { headers })?.status).toBe(304);
  expect(ask("/console/", { method: "HEAD" })?.body).toBeNull();
});

test.each([
  ["/console/", 200],
  ["/console", 302],
  ["/console/constructor", 404],
])("%s answers %i under a strict policy", (path, status) => {
  const response = ask(path)!;
  expect(response.status).toBe(status);
  const policy = response.headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'.*frame-ancestors 'none'.*trusted-types 'none'/);
  expect(policy).not.toContain("unsafe");
  expect(response.headers.get("x-content-type-options")).toBe("nosniff");
  expect(response.headers.get("referrer-policy")).toBe("no-referrer");
});

test("only a browser is led from the root to the console, and all else is the API's", () => {
  const headers = { accept: "text/html,*/*" };
  expect(ask("/", { headers })?.headers.get("location")).toBe("/console/");
  expect(ask("/")).toBeUndefined();
  expect(ask("/apis", { headers })).toBeUndefined();
  expect(ask("/consoles")).toBeUndefined();
  expect(ask("/console/", { method: "POST" })).toBeUndefined();
});

test("bundles nothing that makes code from text, which the page's policy forbids", () => {
  const scripts = Object.values(files).filter(({ type }) => type === "text/javascript");

  expect(scripts.map(({ text }) => /\beval\(|[ =]Function[(;,]/.exec(text)?.[0])).toEqual([
    undefined,
  ]);
});
