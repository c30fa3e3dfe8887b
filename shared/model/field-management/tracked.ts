import { isDeepStrictEqual } from "node:util";
import { SERVER_SET_METADATA } from "../admission/metadata.ts";
import { CHANGED_BY } from "../annotations.ts";
import { isJsonObject, type JsonObject } from "../json/merge-patch.ts";
import { converted, versionOf, type Kind } from "../kind.ts";
import type { Manifest, StoredObject } from "../object.ts";
import type { Typed } from "./children.ts";
import { typeOfKind } from "./field-type.ts";
import type { Writer } from "./owners.ts";

const UNOWNED_METADATA = new Set(["name", "namespace", ...SERVER_SET_METADATA]);

/** The part of a kind's objects in which a write owns fields: the status, or all the rest. */
export class TrackedPart {
  constructor(
    private readonly kind: Kind,
    private readonly subresource: Writer["subresource"],
    /** Of the write. */
    readonly apiVersion: string,
  ) {}

  /** An owner's version, unless the kind has no such version, which the write's then stands in for. */
  versionFor({ apiVersion }: { apiVersion: string }): string {
    const version = versionOf(apiVersion);
    if (!this.kind.versions.includes(version)) return this.apiVersion;
    return this.kind.group ? `${this.kind.group}/${version}` : version;
  }

  of(document: JsonObject | undefined, apiVersion = this.apiVersion): Typed {
    const whole = document ? converted(this.kind, document as Manifest, apiVersion) : {};
    return { value: this.partOf(whole), type: typeOfKind(this.kind, apiVersion) };
  }

  /** The document, in `apiVersion`, with this part replaced. */
  replacedIn(document: JsonObject, part: unknown, apiVersion = this.apiVersion): JsonObject {
    const whole = converted(this.kind, document as Manifest, apiVersion);
    const fields = isJsonObject(part) ? part : {};
    if (this.subresource === "status") return { ...whole, status: fields["status"] };
    const { name, namespace } = whole.metadata;
    const metadata = { name, namespace, ...(fields["metadata"] as JsonObject | undefined) };
    return { apiVersion, kind: whole.kind, ...fields, metadata };
  }

  private partOf(document: JsonObject): JsonObject {
    const { apiVersion: _apiVersion, kind: _kind, metadata, status, ...content } = document;
    if (this.subresource === "status") return status === undefined ? {} : { status };
    return {
      ...(this.kind.secret ? withStringDataAsData(content) : content),
      metadata: ownableMetadata(isJsonObject(metadata) ? metadata : {}),
    };
  }
}

/** Whether two versions of an object are the same but for who owns which field. */
export function differOnlyInOwners(a: StoredObject, b: StoredObject): boolean {
  return isDeepStrictEqual(withoutManagedFields(a), withoutManagedFields(b));
}

export function withoutManagedFields(object: StoredObject): StoredObject {
  if (!object.metadata.managedFields) return object;
  const { managedFields: _, ...metadata } = object.metadata;
  return { ...object, metadata };
}

function ownableMetadata(metadata: JsonObject): JsonObject {
  const fields = new Map(Object.entries(metadata).filter(([name]) => !UNOWNED_METADATA.has(name)));
  const annotations = metadata["annotations"];
  if (isJsonObject(annotations) && CHANGED_BY in annotations) {
    const { [CHANGED_BY]: _, ...others } = annotations;
    if (Object.keys(others).length > 0) fields.set("annotations", others);
    else fields.delete("annotations");
  }
  return Object.fromEntries(fields);
}

/** `stringData` is never stored, so its keys are owned, conflict and are removed as those of `data`. */
function withStringDataAsData(content: JsonObject): JsonObject {
  const { stringData, data = {}, ...rest } = content;
  if (!isJsonObject(stringData) || !isJsonObject(data)) return content;
  const texts = Object.entries(stringData);
  // Admission says what is wrong with anything but text.
  if (!texts.every((entry): entry is [string, string] => typeof entry[1] === "string")) {
    return content;
  }
  const encoded = texts.map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  return { ...rest, data: { ...data, ...Object.fromEntries(encoded) } };
}
