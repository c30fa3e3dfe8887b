import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** Every file below a folder, by its path from there. */
export function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .toSorted();
}
