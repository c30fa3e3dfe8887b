import { randomInt } from "node:crypto";
import type { JsonObject } from "../model/json/merge-patch.ts";
import { metadataOf } from "./preconditions.ts";

/** No vowels, so that a suffix spells no word. */
const ALPHABET = "bcdfghjkmnpqrstvwxz23456789";
const SUFFIX_LENGTH = 5;
/** A name this long still fits in a label's value. */
const MAX_LENGTH = 63;

/** Names a new object that has only `metadata.generateName`. */
export function withGeneratedName(document: JsonObject): JsonObject {
  const metadata = metadataOf(document) ?? {};
  const { name, generateName: prefix } = metadata;
  if (name || !prefix || typeof prefix !== "string") return document;
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]);
  const generated = prefix.slice(0, MAX_LENGTH - SUFFIX_LENGTH) + suffix.join("");
  return { ...document, metadata: { ...metadata, name: generated } };
}
