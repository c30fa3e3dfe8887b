import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LogFile } from "../../../infra/local/log-file.ts";
import { scratchFolder } from "./scratch.ts";

test("a log keeps its latest lines in two bounded files, across restarts", () => {
  const path = join(scratchFolder(), "slipway.log");
  for (const line of ["aaaa", "bbbb", "cccc", "dddd", "eeee"]) {
    const log = new LogFile(path, 10);
    log.write(line);
    log.close();
  }
  expect(readFileSync(`${path}.1`, "utf8")).toBe("cccc\ndddd\n");
  expect(readFileSync(path, "utf8")).toBe("eeee\n");
});
