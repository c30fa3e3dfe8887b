import { readdirSync, readFileSync } from "node:fs";
import { wrongImports } from "./import-rules.ts";

const files = ["functions", "shared", "infra", "cli"].flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => `${root}/${name.replaceAll("\\", "/")}`),
);
const wrong = files.flatMap((file) => wrongImports(file, readFileSync(file, "utf8")));

if (wrong.length > 0) {
  console.error(wrong.join("\n"));
  process.exitCode = 1;
} else {
  console.log(`The imports of ${files.length} files follow the design.`);
}
