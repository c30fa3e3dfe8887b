import { readdirSync, readFileSync } from "node:fs";
import type { Metafile } from "esbuild";

/** The license and notice files of every bundled package, which must go with its code. */
export function bundledLicenses(bundles: Metafile[]): string {
  const folders = bundles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const packagesByText = new Map<string, string[]>();
  for (const folder of [...new Set(folders)].toSorted()) {
    const read = (file: string): string => readFileSync(`${folder}/${file}`, "utf8");
    const { name, version, license = "" } = JSON.parse(read("package.json"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text = files.map(read).join("\n");
    packagesByText.set(text, [
      ...(packagesByText.get(text) ?? []),
      `${name} ${version} ${license}`,
    ]);
  }
  return [...packagesByText]
    .map(([text, names]) => `=====\n${names.join("\n")}\n\n${text}\n`)
    .join("");
}
