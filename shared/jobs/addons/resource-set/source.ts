import { createHash } from "node:crypto";
import { z } from "zod";
import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { parseGoYaml, YamlError } from "../../../model/json/go-yaml.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import { keyOf, type Manifest, type Stored } from "../../../model/object.ts";
import type { SourceReference } from "./schema.ts";

const SECRET_TYPE = "addons.cluster.x-k8s.io/resource-set";

/** What other objects need to exist first. The rest keep their order. */
const FIRST = ["Namespace", "CustomResourceDefinition", "ServiceAccount", "Secret", "ConfigMap"];

const manifestSchema = z.looseObject({
  apiVersion: z.string().regex(/^([a-z\d][a-z\d.-]*\/)?[a-z\d]+$/),
  kind: z.string().min(1),
  metadata: z.looseObject({ name: z.string().min(1), namespace: z.string().nullish() }),
});

/** The content of a ConfigMap or Secret that a set names. */
export interface Source extends SourceReference {
  /** Each key with its text, in the order of the keys. */
  files: [string, string][];
  /** As upstream computes it, so that a binding from a management cluster stays valid. */
  hash: string;
}

type SourceObject = Stored<{ type?: string; data?: Record<string, string>; binaryData?: object }>;

export async function readSource(
  objects: ObjectReader,
  set: Manifest,
  { kind, name }: SourceReference,
): Promise<Source> {
  const key = { ...keyOf(set), group: "", kind, name };
  const object = (await objects.get(key)) as SourceObject | undefined;
  if (!object) {
    const message = `${kind} ${name} does not exist; create it`;
    // It may be a moment behind its set, in the same apply.
    throw new Blocked("SourceNotFound", message, { severity: "Warning" });
  }
  if (kind === "Secret" && object.type !== SECRET_TYPE) {
    throw new Blocked("WrongSecretType", `Secret ${name} must have the type ${SECRET_TYPE}`);
  }
  if (Object.keys(object.binaryData ?? {}).length > 0) {
    throw invalid(`${kind} ${name} has binaryData, which is not read; put manifests under data`);
  }
  const files = Object.entries(object.data ?? {})
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([file, text]): [string, string] => [
      file,
      kind === "Secret" ? Buffer.from(text, "base64").toString() : text,
    ]);
  const digest = createHash("sha256").update(files.map(([, text]) => text).join(""));
  return { kind, name, files, hash: `sha256:${digest.digest("hex")}` };
}

/** A source's objects, in the order in which to apply them. No error quotes the source. */
export function manifestsOf({ kind, name, files }: Source): Manifest[] {
  const rank = (manifest: Manifest): number =>
    FIRST.includes(manifest.kind) ? FIRST.indexOf(manifest.kind) : FIRST.length;
  return files
    .flatMap(([file, text]) => manifestsIn(text, `key "${file}" of ${kind} ${name}`))
    .toSorted((a, b) => rank(a) - rank(b));
}

function manifestsIn(text: string, place: string): Manifest[] {
  // Kubernetes too splits documents by their lines, before it parses any.
  const documents = text.split(/^---(?=\s|$)/m);
  return documents.flatMap((document, index) => {
    const subject =
      documents.length > 1
        ? `document ${index + (documents[0]?.trim() ? 1 : 0)} in ${place}`
        : place;
    return itemsOf(parseDocument(document, subject)).map((item) => {
      const { data, error } = manifestSchema.safeParse(item);
      if (data) return data as Manifest;
      const field = error.issues[0]?.path.join(".") || "apiVersion";
      throw invalid(`${subject} is not a Kubernetes object: it has no valid ${field}`);
    });
  });
}

function parseDocument(text: string, subject: string): unknown {
  try {
    return parseGoYaml(text, subject);
  } catch (error) {
    throw error instanceof YamlError ? invalid(error.message) : error;
  }
}

function itemsOf(value: unknown): unknown[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap(itemsOf);
  const isList = isJsonObject(value) && String(value["kind"]).endsWith("List") && "items" in value;
  return isList ? itemsOf(value["items"]) : [value];
}

function invalid(message: string): Blocked {
  return new Blocked("InvalidManifest", message);
}
