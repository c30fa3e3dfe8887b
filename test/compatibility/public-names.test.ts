import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { RELEASE_1 } from "./fixture.ts";
import { publicNames } from "./public-names.ts";

it("still has every queue, function, setting, command and flag of release 1", async () => {
  const released = JSON.parse(readFileSync(join(RELEASE_1, "public-names.json"), "utf8"));
  const today = await publicNames(process.cwd());

  const missing = Object.entries<string[]>(released).flatMap(([sort, names]) =>
    names.filter((name) => !today[sort].includes(name)).map((name) => `${sort}: ${name}`),
  );
  expect(missing).toEqual([]);
});
