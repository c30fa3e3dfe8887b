import { fieldAt } from "../../model/json/json-values.ts";
import { isJsonObject } from "../../model/json/merge-patch.ts";
import type { StoredObject } from "../../model/object.ts";
import { excerpt } from "../../runtime/text.ts";

/** Room for several of Azure's errors, each with its request id. */
export const MAX_STATUS_MESSAGE = 8192;

/** The fields in which Kubernetes, Gardener and Argo put text for people. */
export const TEXT_FIELD = /^(message|failureMessage|description|reason|evidence|findings)$/;

/** A report may quote Azure or a workload cluster. What others wrote in the status stays as it is. */
export function withPrintableStatus(reported: StoredObject, stored: StoredObject): StoredObject {
  const { status } = reported;
  if (status === undefined) return reported;
  return { ...reported, status: printableValue(status, stored["status"], false) };
}

function printableValue(value: unknown, stored: unknown, isText: boolean): unknown {
  if (value === stored) return value;
  if (typeof value === "string") return isText ? excerpt(value, MAX_STATUS_MESSAGE) : value;
  if (Array.isArray(value)) {
    const before: unknown[] = Array.isArray(stored) ? stored : [];
    const kept = new Set(before);
    return value.map((item, index) =>
      kept.has(item) ? item : printableValue(item, before[index], isText),
    );
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      name,
      printableValue(field, fieldAt(stored, [name]), TEXT_FIELD.test(name)),
    ]),
  );
}
