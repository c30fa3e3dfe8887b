import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { PlannedResource } from "../plan.ts";
import { isAmong, joinPath } from "./compare.ts";
import { ArmError } from "../../client/arm-error.ts";
import type { ResourceType } from "../../types/resource-type.ts";

const REDACTED = "(secret)";
/** Enough of a secret to recognise it in a message that was cut short. */
const PREFIX_LENGTH = 16;

/** A copy of the value at a path, with a placeholder for each secret. */
export function redact<T>({ secret }: Pick<ResourceType, "secret">, value: T, path = ""): T {
  return secret ? (mapSecrets(secret, value, path, () => REDACTED) as T) : value;
}

/** Azure's errors may quote the request. Returns the error without the resource's secrets. */
export function redactError(
  { type, desired, createOnly }: PlannedResource,
  error: unknown,
): unknown {
  if (!type.secret || !(error instanceof ArmError)) return error;
  let { message } = error.fault;
  mapSecrets(type.secret, [desired, { properties: createOnly }], "", (secret) => {
    const text = String(secret);
    if (text === "") return;
    message = message.replaceAll(text, REDACTED);
    const start = message.indexOf(text.slice(0, PREFIX_LENGTH));
    if (start >= 0) message = message.slice(0, start) + REDACTED;
  });
  return new ArmError({ ...error.fault, message });
}

/** Keeps only the code of an error from Azure. */
export function redactMessage(error: unknown): unknown {
  return error instanceof ArmError ? new ArmError({ ...error.fault, message: REDACTED }) : error;
}

function mapSecrets(
  paths: string[],
  value: unknown,
  path: string,
  map: (secret: unknown) => unknown,
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapSecrets(paths, item, path, map));
  if (!isJsonObject(value))
    return (value ?? null) !== null && isAmong(path, paths) ? map(value) : value;
  const fields = Object.entries(value);
  return Object.fromEntries(
    fields.map(([name, item]) => [name, mapSecrets(paths, item, joinPath(path, name), map)]),
  );
}
