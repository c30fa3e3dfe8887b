import { posix } from "node:path";

const FOUNDATION = ["shared/objects", "shared/runtime"];
const STORAGE = ["shared/store", "shared/bus", ...FOUNDATION];
const MODEL = "shared/model/cluster-api";
const MACHINERY = ["shared/network", "shared/azure", "shared/engine", ...STORAGE];

/** What each folder may import besides itself. A file belongs to the longest folder that fits. */
const MAY_IMPORT: Record<string, string[]> = {
  functions: ["shared"],
  cli: ["infra/local", "shared"],
  "infra/local": ["shared/runtime", "shared/store/table-names.ts"],
  // The simulator checks the reconciler, so it may share none of its logic.
  "infra/local/arm": ["shared/runtime/clock.ts"],
  // The table of kinds, and where the app is put together.
  shared: ["shared"],
  "shared/api": ["shared/engine", ...STORAGE],
  // A client of the API like any other, which runs in a browser.
  "shared/console": ["shared/objects"],
  "shared/azure-cluster": [MODEL, ...MACHINERY],
  "shared/topology": [MODEL, ...MACHINERY],
  "shared/gardener": MACHINERY,
  "shared/etcd": ["shared/kube", "shared/engine", ...STORAGE],
  "shared/rollout": ["shared/kube", "shared/engine", ...STORAGE],
  "shared/kube": ["shared/azure", "shared/engine", ...STORAGE],
  "shared/network": MACHINERY,
  "shared/azure": ["shared/engine", ...STORAGE],
  "shared/telemetry": ["shared/azure", "shared/runtime"],
  "shared/engine": STORAGE,
  "shared/store": FOUNDATION,
  "shared/bus": FOUNDATION,
  // Schemas that several jobs share.
  [MODEL]: FOUNDATION,
  "shared/objects": FOUNDATION,
  "shared/runtime": [],
};

const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.{1,2}\/[^"]+)"/g;

/** The imports in a source file that run against the design, each as a line for people. */
export function wrongImports(file: string, source: string): string[] {
  const folder = Object.keys(MAY_IMPORT)
    .filter((candidate) => isWithin(file, candidate))
    .toSorted((a, b) => b.length - a.length)[0];
  if (!folder || (folder === "shared" && posix.dirname(file) !== "shared")) {
    return [`${file}: its folder has no rule; add one to scripts/import-rules.ts`];
  }
  const allowed = [folder, "package.json", ...(MAY_IMPORT[folder] ?? [])];
  return [...source.matchAll(RELATIVE_IMPORT)]
    .map(([, specifier = ""]) => posix.join(posix.dirname(file), specifier))
    .filter((target) => !allowed.some((other) => isWithin(target, other)))
    .map((target) => `${file}: ${folder} may not import ${target}`);
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
