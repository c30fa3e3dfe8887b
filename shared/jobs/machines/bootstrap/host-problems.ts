import { compileTemplate, TemplateError } from "../../../go-template/template.ts";
import { under, type Problem } from "../../../model/problem.ts";
import { PARTITION_TYPES } from "./host-modules.ts";
import type { ConfigFile, ConfigSpec } from "./spec.ts";

export const WINDOWS = "is for Windows, and Windows machines are not supported; use Linux";

const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** What cloud-init would refuse or ignore, on a machine where nobody sees it. */
export function* hostProblems({ files = [], users = [], ...spec }: ConfigSpec): Iterable<Problem> {
  for (const [index, file] of files.entries()) {
    yield* under(["files", index], fileProblems(file));
    if (file.append || files.findIndex(({ path }) => path === file.path) === index) continue;
    const message = "is the path of an earlier file; remove one, or set append";
    yield { path: ["files", index, "path"], message };
  }
  for (const [index, { passwd, passwdFrom }] of users.entries()) {
    if (!passwd || !passwdFrom) continue;
    yield { path: ["users", index, "passwdFrom"], message: "cannot go with passwd; remove one" };
  }
  for (const [index, fields] of (spec.mounts ?? []).entries()) {
    if (fields.length >= 1 && fields.length <= 6) continue;
    yield { path: ["mounts", index], message: "must have one to six fields, as a line of fstab" };
  }
  yield* under(["diskSetup"], diskProblems(spec.diskSetup));
}

function* fileProblems(file: ConfigFile): Iterable<Problem> {
  const { path, permissions, content, contentFrom, contentFormat, encoding } = file;
  if (/^[a-z]:[\\/]/i.test(path)) yield { path: ["path"], message: WINDOWS };
  else if (!path) yield { path: ["path"], message: "must not be empty" };
  if (permissions && !/^(0o?)?[0-7]{3,4}$/.test(permissions)) {
    yield { path: ["permissions"], message: 'must be octal, such as "0644"' };
  }
  if (content && contentFrom) {
    yield { path: ["contentFrom"], message: "cannot go with content; remove one" };
  }
  if (contentFormat !== "Template") return;
  if (encoding) yield { path: ["encoding"], message: "a Template cannot be encoded; remove it" };
  try {
    compileTemplate(content ?? "");
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    yield { path: ["content"], message: `is not a valid template: ${error.message}` };
  }
}

function* diskProblems(disks: ConfigSpec["diskSetup"]): Iterable<Problem> {
  const { partitions = [], filesystems = [] } = disks ?? {};
  for (const [index, { device, layout, diskLayout = [] }] of partitions.entries()) {
    if (partitions.findIndex((other) => other.device === device) !== index) {
      const message = "already has a partition table in this list; remove one";
      yield { path: ["partitions", index, "device"], message };
    }
    const path = ["partitions", index, "diskLayout"];
    const shares = diskLayout.map(({ percentage }) => percentage);
    if (layout && shares.length > 0) yield { path, message: "cannot go with layout; remove one" };
    if (shares.some((share) => share < 1) || shares.reduce((sum, one) => sum + one, 0) > 100) {
      yield { path, message: "each percentage must be at least 1, and their sum at most 100" };
    }
    for (const [part, { partitionType: type }] of diskLayout.entries()) {
      if (!type || PARTITION_TYPES.has(type) || GUID.test(type)) continue;
      const message = `must be a GUID, or one of ${[...PARTITION_TYPES.keys()].join(", ")}`;
      yield { path: [...path, part, "partitionType"], message };
    }
  }
  for (const [index, { partition }] of filesystems.entries()) {
    if (!partition || /^(\d+|auto|any|none)$/.test(partition)) continue;
    const message = "must be a number, or auto, any or none";
    yield { path: ["filesystems", index, "partition"], message };
  }
}
