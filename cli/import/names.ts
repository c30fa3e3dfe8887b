import { describeKey, keyOf, type Manifest, type ObjectKey } from "../../shared/model/object.ts";

/** The same for an object and its copy, whose uids differ. */
export function idOf(object: Manifest): string {
  return idOfKey(keyOf(object));
}

/** For people. */
export function nameOf(object: Manifest): string {
  return describeKey(keyOf(object));
}

export function idOfKey(key: ObjectKey): string {
  return `${key.group} ${describeKey(key)}`;
}
