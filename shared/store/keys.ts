import { createHash } from "node:crypto";
import type { ObjectKey } from "../model/object.ts";

/** Sorts before every character of a part, so rows come in the order of their parts. */
const SEPARATOR = "!";
/** A key holds 512 characters. This leaves room for a short prefix, as the reference index adds. */
const MAX_KEY_LENGTH = 480;

/** Joins text into a table key. Keys cannot hold `/ \ # ?`, and quotes would end a filter. */
export function tableKey(...parts: string[]): string {
  const key = parts.map(escape).join(SEPARATOR);
  // No valid object has so long a key, but a request may ask for one.
  return key.length <= MAX_KEY_LENGTH ? key : digest(key);
}

/** What every key that has these parts, and more after them, starts with. */
export function keyPrefix(...parts: string[]): string {
  return tableKey(...parts) + SEPARATOR;
}

export function partsOf(key: string): string[] {
  return key.split(SEPARATOR).map(unescape);
}

export function partitionOf({ kind, group, namespace, name }: ObjectKey): string {
  return tableKey(kind, group, namespace, name);
}

/** What the partitions of a kind's objects start with, in one namespace or in all. */
export function partitionPrefixOf(
  scope: Pick<ObjectKey, "group" | "kind"> & { namespace?: string },
): string {
  const { group, kind, namespace } = scope;
  return keyPrefix(kind, group, ...(namespace === undefined ? [] : [namespace]));
}

export function objectKeyOf(partition: string): ObjectKey {
  const [kind = "", group = "", namespace = "", name = ""] = partsOf(partition);
  return { group, kind, namespace, name };
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function escape(part: string): string {
  return part.replace(/[^A-Za-z0-9.-]/g, (character) => {
    return `_${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

function unescape(part: string): string {
  return part.replace(/_([0-9a-f]{4})/g, (_, code: string) => {
    return String.fromCharCode(Number.parseInt(code, 16));
  });
}
