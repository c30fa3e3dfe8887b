import { secondsIn } from "./fields.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import { groupOf } from "../object.ts";
import type { Codec } from "./conversion.ts";

export const durationCodec: Codec = {
  v1beta1: (value) =>
    Number.isInteger(value) && Number(value) >= 0 ? `${Number(value)}s` : undefined,
  v1beta2: (value) => (typeof value === "string" ? secondsIn(value) : undefined),
};

/** A health check's list of conditions, each with a timeout. */
export const conditionsCodec: Codec = {
  v1beta1: (list) => withField(list, "timeoutSeconds", "timeout", durationCodec.v1beta1),
  v1beta2: (list) => withField(list, "timeout", "timeoutSeconds", durationCodec.v1beta2),
};

/**
 * A reference by apiGroup is taken to mean v1beta1, the version of every Azure kind. Any other
 * apiVersion stays beside the apiGroup, since nothing else could bring it back.
 */
export const referenceCodec: Codec = {
  v1beta1(reference) {
    const parts = partsOf(reference);
    return parts && { apiVersion: parts.apiVersion, ...parts.rest };
  },
  v1beta2(reference) {
    const parts = partsOf(reference);
    if (!parts?.apiGroup) return undefined;
    const { apiGroup, apiVersion, rest } = parts;
    return { apiGroup, ...(apiVersion !== `${apiGroup}/v1beta1` && { apiVersion }), ...rest };
  },
};

function partsOf(
  reference: unknown,
): { apiGroup: string; apiVersion: string; rest: object } | undefined {
  if (!isJsonObject(reference)) return undefined;
  const { apiVersion = "", apiGroup: givenGroup, ...rest } = reference;
  if (typeof apiVersion !== "string") return undefined;
  const apiGroup = givenGroup ?? groupOf(apiVersion);
  if (typeof apiGroup !== "string" || (!apiGroup && !apiVersion)) return undefined;
  const agrees = groupOf(apiVersion) === apiGroup;
  return { apiGroup, apiVersion: agrees ? apiVersion : `${apiGroup}/v1beta1`, rest };
}

function withField(
  list: unknown,
  from: string,
  to: string,
  rewrite: (value: unknown) => unknown,
): unknown {
  if (!Array.isArray(list)) return undefined;
  return list.map((item: unknown) => {
    if (!isJsonObject(item)) return item;
    const { [from]: value, ...rest } = item;
    const rewritten = rewrite(value);
    return rewritten === undefined ? item : { ...rest, [to]: rewritten };
  });
}
