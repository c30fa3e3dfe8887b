import { gunzipSync } from "node:zlib";
import { parseAllDocuments } from "yaml";
import { z } from "zod";
import { BootFailure, type FailureReason } from "./boot-failure.ts";
import { expandTemplate } from "./jinja.ts";

export interface CloudConfig {
  files: Map<string, string>;
  /** The lines of `runcmd`. They are read, never run. */
  commands: string[];
}

const schema = z.object({
  write_files: z
    .array(
      z.object({
        path: z.string(),
        content: z.string().default(""),
        encoding: z.string().default(""),
        append: z.boolean().optional(),
      }),
    )
    .nullish(),
  runcmd: z.array(z.union([z.string(), z.array(z.coerce.string())])).nullish(),
});

/** Reads a VM's customData as cloud-init would. Throws BootFailure. */
export function readCloudConfig(customData: string, hostname: string): CloudConfig {
  const text = expandTemplate(customData, hostname);
  if (!text.trimStart().startsWith("#cloud-config")) {
    throw new BootFailure("InvalidCloudConfig", "customData does not start with #cloud-config");
  }
  const [document] = readYaml(text, "customData", "InvalidCloudConfig");
  const config = parseAs(schema, document ?? {}, "customData", "InvalidCloudConfig");
  const files = new Map<string, string>();
  for (const { path, content, encoding, append } of config.write_files ?? []) {
    const decoded = Buffer.from(content, /b(ase)?64/i.test(encoding) ? "base64" : "utf8");
    const written = /^gz/i.test(encoding) ? unzip(decoded, path) : decoded;
    files.set(path, (append ? (files.get(path) ?? "") : "") + written.toString());
  }
  const commands = (config.runcmd ?? []).flatMap((command) =>
    [command].flat().join(" ").split("\n"),
  );
  return { files, commands };
}

/** cloud-init and kubeadm both read YAML 1.1, where `yes` and `0644` are not text. */
export function readYaml(text: string, source: string, reason: FailureReason): unknown[] {
  return parseAllDocuments(text, { version: "1.1", uniqueKeys: false }).map((document) => {
    const [error] = document.errors;
    if (!error) return document.toJS() as unknown;
    throw new BootFailure(
      reason,
      `${source} is not valid YAML at line ${error.linePos?.[0].line}: ${error.code}`,
    );
  });
}

export function parseAs<T>(
  type: z.ZodType<T>,
  value: unknown,
  source: string,
  reason: FailureReason,
): T {
  const result = type.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    [path.join("."), message].filter(Boolean).join(": "),
  );
  throw new BootFailure(reason, `${source}: ${problems.join("; ")}`);
}

function unzip(bytes: Buffer, source: string): Buffer {
  try {
    return gunzipSync(bytes);
  } catch {
    throw new BootFailure("InvalidCloudConfig", `${source} is not valid gzip`);
  }
}
