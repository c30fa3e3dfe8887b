import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ApiError } from "./http.ts";
import { isJson, type Json, type KubeObject, listAt, mapAt, textAt, valueAt } from "./object.ts";
import {
  apiVersionOf,
  JOBS,
  NAMESPACES,
  NODES,
  PODS,
  type Resource,
  SECRETS,
} from "./resources.ts";
import { DEFINITIONS } from "./resources.ts";
import type { Draft } from "./store.ts";

const labelValue = z
  .string()
  .max(63)
  .regex(/^([a-z\d]([\w.-]*[a-z\d])?)?$/i, "is not a label's value");
const metadata = z.looseObject({
  name: z
    .string()
    .min(1)
    .max(253)
    .regex(/^[^/%]+$/),
  labels: z.record(z.string(), labelValue).nullish(),
  annotations: z.record(z.string(), z.string()).nullish(),
  finalizers: z.array(z.string()).nullish(),
  ownerReferences: z.array(z.looseObject({ uid: z.string() })).nullish(),
});
const texts = z.record(z.string(), z.string()).nullish();
const podSpec = z.looseObject({
  containers: z.array(z.looseObject({ name: z.string(), image: z.string().min(1) })).min(1),
});

const anyKind = z.looseObject({ metadata });
const SCHEMAS: Record<string, z.ZodType> = {
  ConfigMap: anyKind.extend({ data: texts }),
  Secret: anyKind.extend({ data: z.record(z.string(), z.base64()).nullish(), stringData: texts }),
  Pod: anyKind.extend({ spec: podSpec }),
  Job: anyKind.extend({
    // The name becomes the value of a label on the Job's pods.
    metadata: metadata.extend({ name: z.string().max(63) }),
    spec: z.looseObject({
      template: z.looseObject({
        spec: podSpec.extend({ restartPolicy: z.enum(["Never", "OnFailure"]) }),
      }),
    }),
  }),
};

const SUBDOMAIN = /^[a-z\d]([a-z\d.-]*[a-z\d])?$/;

/** Checks an object that a client sent, and fills in what the server would. */
export function admit(resource: Resource, sent: unknown, old: KubeObject | undefined): Draft {
  const invalid = (field: string, message: string): ApiError => {
    const [name, { kind }] = [textAt(sent, "metadata.name"), resource];
    const details = { name, kind, causes: [{ field, message }] };
    return new ApiError("Invalid", `${kind} "${name}" is invalid: ${field}: ${message}`, details);
  };
  const issue = (SCHEMAS[resource.kind] ?? anyKind).safeParse(sent).error?.issues[0];
  if (issue) throw invalid(issue.path.join("."), issue.message);
  const draft = sent as Draft;
  const expected = { apiVersion: apiVersionOf(resource), kind: resource.kind };
  for (const [field, value] of Object.entries(expected)) {
    if ((draft[field] ?? value) === value) continue;
    throw new ApiError(
      "BadRequest",
      `the ${field} in the data does not match the expected ${value}`,
    );
  }
  if (!resource.group.startsWith("rbac.") && !SUBDOMAIN.test(draft.metadata.name)) {
    throw invalid("metadata.name", "must be a lowercase RFC 1123 subdomain");
  }
  const fixed = old && immutableFields(resource, old);
  const changed = fixed?.find(
    (path) => !isDeepStrictEqual(valueAt(old, path), valueAt(draft, path)),
  );
  if (changed) throw invalid(changed, "field is immutable");
  return resource === SECRETS ? encodedSecret(draft) : draft;
}

function immutableFields(resource: Resource, old: KubeObject): string[] {
  if (resource === JOBS) return ["spec.template"];
  return resource === NODES && textAt(old, "spec.providerID") ? ["spec.providerID"] : [];
}

function encodedSecret({ stringData, ...secret }: Draft): Draft {
  const encoded = Object.entries(isJson(stringData) ? stringData : {}).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString("base64"),
  ]);
  const data = { ...mapAt(secret, "data"), ...(Object.fromEntries(encoded) as Json) };
  return { type: "Opaque", ...secret, data };
}

/** The status that a new object starts with, whatever its client sent. */
export function initialStatus(resource: Resource, draft: Draft): unknown {
  if (resource === NAMESPACES) return { phase: "Active" };
  if (resource === PODS) return { phase: "Pending" };
  if (resource === DEFINITIONS) {
    return {
      acceptedNames: valueAt(draft, "spec.names"),
      conditions: ["NamesAccepted", "Established"].map((type) => ({ type, status: "True" })),
      storedVersions: listAt(draft, "spec.versions").flatMap(({ name, storage }) =>
        storage ? [name] : [],
      ),
    };
  }
  // A kubelet registers its Node with a status.
  return resource.hasStatus && resource !== NODES ? {} : draft["status"];
}
