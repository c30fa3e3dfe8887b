import { describeKey, type ObjectKey, type Stored } from "../model/object.ts";
import { Blocked } from "./blocked.ts";
import type { ObjectReader } from "./pipeline.ts";

/** The first of these fields that a Secret has. Throws Blocked, which names the Secret's `user`. */
export async function readSecret(
  objects: Pick<ObjectReader, "get">,
  key: ObjectKey,
  fields: readonly string[],
  user: ObjectKey,
): Promise<string> {
  const secret = (await objects.get(key)) as Stored<{ data?: Record<string, string> }> | undefined;
  const subject = `${describeKey(key)}, which ${describeKey(user)} names,`;
  if (!secret) throw new Blocked("SecretNotFound", `${subject} does not exist; create it`);
  const data = new Map(Object.entries(secret.data ?? {}));
  // `echo password | base64` leaves a newline, which no real secret ends in.
  const value = fields
    .map((field) =>
      Buffer.from(data.get(field) ?? "", "base64")
        .toString()
        .trimEnd(),
    )
    .find(Boolean);
  if (value) return value;
  const names = fields.map((field) => JSON.stringify(field)).join(" or ");
  throw new Blocked("SecretKeyNotFound", `${subject} has no key ${names}; add it`);
}
