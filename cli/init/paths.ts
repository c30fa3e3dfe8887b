import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../../infra/local/package-files.ts";

/** Means the same to a shell, in a comment and as a URL. */
export function isPlainPath(path: string): boolean {
  return /^[\w./][\w./-]*$/.test(path);
}

export function shellWord(path: string): string {
  const word = path.startsWith("-") ? `./${path}` : path;
  return isPlainPath(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/**
 * A file of the package, as a manifest at `from` should name it. The path is relative when Slipway
 * is installed in the current folder, so that it holds in a colleague's checkout too.
 */
export function packageLink(name: string, from: string): string {
  const target = join(packageRoot(), name);
  const path = relative(dirname(resolve(from)), target).replaceAll(sep, "/");
  if (!isBelowHere(target) || !isPlainPath(path)) return pathToFileURL(target).href;
  return path.startsWith("../") ? path : `./${path}`;
}

function isBelowHere(path: string): boolean {
  const fromHere = relative(".", path);
  return !isAbsolute(fromHere) && fromHere.split(sep)[0] !== "..";
}
