import { isJsonObject } from "../../shared/model/json/merge-patch.ts";
import type { Manifest } from "../../shared/model/object.ts";

// The server masks what it knows for a credential. A comment is read by more people than a log,
// and GitHub masks nothing in it, so values that are secret here are also hidden wherever they appear.

const MASK = "(secret)";
const SECRET_NAME = /SECRET|TOKEN|PASSWORD|CREDENTIAL|(?<!PUBLIC_)KEY(?!_?VAULT)/i;
/** Hiding "true" or "prod" would make a plan unreadable, and protect nothing. */
const SHORTEST = 8;

/** The values of the Secrets in the files, and of the variables that are named as secrets are. */
export function secretValues(
  manifests: Manifest[],
  variables: Iterable<[name: string, value: string | undefined]>,
): string[] {
  const ofSecrets = manifests
    .filter(({ apiVersion, kind }) => apiVersion === "v1" && kind === "Secret")
    .flatMap(({ data, stringData }) => [
      ...textsIn(data).map((encoded) => Buffer.from(encoded, "base64").toString()),
      ...textsIn(stringData),
    ]);
  const ofVariables = [...variables].flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? value : [],
  );
  const forms = [...ofSecrets, ...ofVariables]
    .filter((value) => value.trim().length >= SHORTEST)
    .flatMap((value) => [
      value.trim(),
      JSON.stringify(value.trim()).slice(1, -1),
      Buffer.from(value).toString("base64"),
    ]);
  // The longest first, since one may hold another.
  return [...new Set(forms)].toSorted((a, b) => b.length - a.length);
}

/** Works on data and not on rendered lines, which may have cut a value short or escaped it. */
export function withoutSecrets<T>(data: T, secrets: string[]): T {
  const hide = (_key: string, value: unknown): unknown => {
    if (typeof value === "string") {
      return secrets.reduce((text, secret) => text.replaceAll(secret, MASK), value);
    }
    // What a secret replaces is most likely the previous secret, which the files no longer have.
    const isChange = isJsonObject(value) && "from" in value && "to" in value;
    return isChange && JSON.stringify(value["to"]).includes(MASK)
      ? { ...value, from: MASK }
      : value;
  };
  return JSON.parse(JSON.stringify(data), hide) as T;
}

function textsIn(map: unknown): string[] {
  return isJsonObject(map) ? Object.values(map).filter((each) => typeof each === "string") : [];
}
