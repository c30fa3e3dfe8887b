import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { codeOf, messageOf } from "../errors.ts";
import { decode } from "./decode.ts";
import type { Diagnostic } from "./diagnostic.ts";

export const MAX_FILE_MIB = 8;
export const STANDARD_INPUT = "-";

const MANIFEST_NAME = /^[^.].*\.(ya?ml|json)$/i;
const REASONS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  EISDIR: "is a folder, but must be a file",
};

export interface Source {
  file: string;
  text: string;
}

/** Reads each file once, in the order given. A folder stands for the manifests directly in it. */
export async function readSources(
  paths: string[],
): Promise<{ sources: Source[]; problems: Diagnostic[] }> {
  const problems: Diagnostic[] = [];
  const files = new Map<string, string>();
  for (const path of paths) {
    const found = await filesAt(path).catch((error: unknown) => unreadable(path, error));
    if (!Array.isArray(found)) problems.push(found);
    else for (const file of found) files.set(resolve(file), file);
  }
  const sources: Source[] = [];
  for (const file of files.values()) {
    const source = await readSource(file);
    if ("text" in source) sources.push(source);
    else problems.push(source);
  }
  return { sources, problems };
}

export async function readSource(path: string): Promise<Source | Diagnostic> {
  const file = path === STANDARD_INPUT ? "<stdin>" : path;
  try {
    const bytes = await readLimited(
      path === STANDARD_INPUT ? process.stdin : createReadStream(path),
    );
    if (!bytes) return { file, path: [], message: `is over ${MAX_FILE_MIB} MiB; split it up` };
    const decoded = decode(bytes);
    return "text" in decoded ? { file, ...decoded } : { file, ...decoded.problem };
  } catch (error) {
    return unreadable(file, error);
  }
}

async function filesAt(path: string): Promise<string[] | Diagnostic> {
  if (/^https?:\/\//.test(path)) {
    return { file: path, path: [], message: "URLs are not read; download it, or pipe it to -f -" };
  }
  if (path === STANDARD_INPUT || !(await stat(path)).isDirectory()) return [path];
  const files = (await readdir(path, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && MANIFEST_NAME.test(entry.name))
    .map((entry) => join(path, entry.name));
  if (files.length > 0) return files.toSorted();
  return { file: path, path: [], message: "has no .yaml, .yml or .json file directly in it" };
}

/** Counts as it reads, because a pipe has no size and may never end. */
async function readLimited(stream: Readable): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_FILE_MIB * 2 ** 20) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function unreadable(file: string, error: unknown): Diagnostic {
  return { file, path: [], message: REASONS[codeOf(error) ?? ""] ?? messageOf(error) };
}
