import { dirname } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { z } from "zod";

// Stands in for cloud-init, which must never run here. It shares no code with the light VMs.

const JINJA_HEADER = "## template: jinja\n";
const HOSTNAME = /\{\{ *ds\.meta_data(\["local_hostname"]|\.local_hostname) *}}/g;

const commands = z.array(z.union([z.string(), z.array(z.string())])).default([]);

const file = z.strictObject({
  path: z.string(),
  content: z.string().default(""),
  encoding: z.enum(["base64", "b64", "gzip+base64", "gz+b64"]).optional(),
  owner: z.literal("root:root").optional(),
  permissions: z.string().default("0644"),
  append: z.boolean().default(false),
});

/** Strict, so that a test fails if it relies on a module that is not here. */
const cloudConfig = z.strictObject({
  bootcmd: commands,
  write_files: z.array(file).default([]),
  runcmd: commands,
  // These VMs have no disks.
  disk_setup: z.unknown().optional(),
  fs_setup: z.unknown().optional(),
  mounts: z.unknown().optional(),
});

/** A shell script that does what cloud-init would do with a VM's customData. */
export function firstBootScript(customData: string, hostname: string) {
  const document = expandTemplate(customData, hostname);
  if (!document.startsWith("#cloud-config\n")) throw new Error("customData is not a cloud-config");
  const { bootcmd, write_files, runcmd } = cloudConfig.parse(parse(document, { version: "1.1" }));
  return [runScript(bootcmd), ...write_files.map(writeFile), runScript(runcmd), ""].join("\n");
}

/** As in cloud-init, this comes before the YAML is parsed. */
function expandTemplate(data: string, hostname: string) {
  if (!data.startsWith(JINJA_HEADER)) return data;
  const expanded = data.slice(JINJA_HEADER.length).replace(HOSTNAME, hostname);
  const unknown = /\{[{%#].{0,40}/.exec(expanded);
  if (unknown) throw new Error(`customData has Jinja that these VMs cannot expand: ${unknown[0]}`);
  return expanded;
}

function writeFile({ path, content, encoding, permissions, append }: z.infer<typeof file>) {
  const decoded = Buffer.from(content, encoding ? "base64" : "utf8");
  const bytes = encoding?.startsWith("gz") ? gunzipSync(decoded) : decoded;
  return [
    `mkdir -p ${quote(dirname(path))}`,
    `echo '${bytes.toString("base64")}' | base64 -d ${append ? ">>" : ">"} ${quote(path)}`,
    `chmod ${quote(permissions)} ${quote(path)}`,
  ].join("\n");
}

/** cloud-init makes one script of a list, which goes on after a command fails. */
function runScript(list: z.infer<typeof commands>) {
  const lines = list.map((each) => (Array.isArray(each) ? each.map(quote).join(" ") : each));
  return `sh -c ${quote(lines.join("\n"))}`;
}

function quote(word: string) {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
