// npm run bench [-- PART…]. docs/benchmark.md says what each part does.
import { availableParallelism, cpus, totalmem } from "node:os";
import { say, type Result } from "./result.ts";

const PARTS: Record<string, () => Promise<{ measure(): Promise<Result[]> }>> = {
  network: () => import("./network.ts"),
  machines: () => import("./machines.ts"),
  "day-two": () => import("./day-two.ts"),
  aks: () => import("./aks.ts"),
  crash: () => import("./crash.ts"),
  drift: () => import("./drift.ts"),
  fleet: () => import("./fleet.ts"),
  crowd: () => import("./crowd.ts"),
  "scale-counts": () => import("./scale/counts.ts"),
  "scale-workers": () => import("./scale/workers.ts"),
  reads: () => import("./reads.ts"),
  "cold-start": () => import("./cold-start.ts"),
  "cold-functions": () => import("./cold-functions.ts"),
};

const GROUPS = new Map([["scale", ["scale-counts", "scale-workers"]]]);

const asked = process.argv.slice(2).flatMap((name) => GROUPS.get(name) ?? name);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  const names = [...Object.keys(PARTS), ...GROUPS.keys()];
  say(`error: there is no part "${unknown}"; choose from ${names.join(", ")}`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(
  `${availableParallelism()} cores (${cpus()[0]?.model}), ${memory}, Node ${process.versions.node}. Azure is simulated.\n`,
);
const lines = ["| Measure | Slipway | Against | Result | Goal | |", "| - | - | - | - | - | - |"];
for (const [name, load] of Object.entries(PARTS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  say(`== ${name}`);
  try {
    for (const { measure, slipway, against, outcome, goal, met } of await (
      await load()
    ).measure()) {
      const cells = [measure, slipway, against, outcome, goal, met ? "met" : "**missed**"];
      lines.push(`| ${cells.join(" | ")} |`);
    }
  } catch (error) {
    // The other parts take minutes, and their figures still count.
    console.error(error);
    lines.push(`| ${name} | | | | | **did not finish** |`);
    process.exitCode = 1;
  }
}
console.log(lines.join("\n"));
