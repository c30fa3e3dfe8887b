import { isDeepStrictEqual } from "node:util";
import { secondsIn } from "../../../model/cluster-api/fields.ts";
import { isJsonObject, mergePatch, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest } from "../../../model/object.ts";
import { withUpstreamDefaults } from "../render/template-defaults.ts";
import { isNamedList } from "./merge.ts";

// What comes from a management cluster has been through Go and its webhooks, and the files that it
// was made from have not. Both must count as the same, or applying those files would roll machines.

type Type = Pick<Manifest, "apiVersion" | "kind">;

/** Being there at all is a setting. */
const MEANINGFUL_WHEN_EMPTY = ["taints", "spotVMOptions", "azureBastion", "diffDiskSettings"];
/** Booleans that are no pointers in Go. For any other, `false` may differ from the default. */
const OMITTED_WHEN_FALSE = ["allocatePublicIP", "enableIPForwarding", "append", "readOnly"];
/** 2048 bits of RSA and no comment: what CAPZ makes up where a template has no key. */
const GENERATED_KEY = /^ssh-rsa [\w+/]{372}\n$/;
const DURATION_FIELD = /^(timeout|timeoutForControlPlane|ttl)$/;
/** A label or a flag with no value is still there. */
const MAP_OF_TEXTS = /(labels|annotations|extraArgs|tags)$/i;

const HEALTH_CHECK_DEFAULTS = {
  maxUnhealthy: "100%",
  nodeStartupTimeout: "10m0s",
  checks: { nodeStartupTimeoutSeconds: 600 },
};

/** Whether upstream would store two specs of a template alike. */
export function isSameUpstream(type: Type, a: unknown, b: unknown): boolean {
  const stored = (spec: unknown): unknown => withoutUnset(withUpstreamDefaults(type, spec) ?? spec);
  return isDeepStrictEqual(stored(a), stored(b));
}

/** The spec of a template, or of an object made from one, with upstream's defaults. */
export function defaultedSpec({ apiVersion, kind }: Type, spec: unknown): unknown {
  if (kind === "MachineHealthCheck") return mergePatch(HEALTH_CHECK_DEFAULTS, Object(spec));
  if (kind.endsWith("Template")) return withUpstreamDefaults({ apiVersion, kind }, spec) ?? spec;
  const type = { apiVersion, kind: `${kind}Template` };
  const template = withUpstreamDefaults(type, { template: { spec } }) as
    { template: JsonObject } | undefined;
  return template?.template["spec"] ?? spec;
}

/** Go writes "" for a name that is not set, which must not erase the name that a webhook then gave. */
export function withoutBlanks(map: JsonObject): JsonObject {
  const fields = Object.entries(map).flatMap(([name, field]): [string, unknown][] => {
    if (field === "") return [];
    if (isNamedList(name, field)) return [[name, field.map(withoutBlanks)]];
    return [[name, isJsonObject(field) && !MAP_OF_TEXTS.test(name) ? withoutBlanks(field) : field]];
  });
  return Object.fromEntries(fields);
}

/** Without the fields that say no more than their absence does. */
export function withoutUnset(value: unknown, name = ""): unknown {
  if (Array.isArray(value))
    return unlessEmpty(
      value.map((item) => itemWithoutUnset(item)),
      name,
    );
  if (isJsonObject(value)) return unlessEmpty(itemWithoutUnset(value) as JsonObject, name);
  if (value === "" || (value === false && OMITTED_WHEN_FALSE.includes(name))) return undefined;
  // Go writes 20m as 20m0s.
  if (typeof value === "string" && DURATION_FIELD.test(name)) return secondsIn(value) ?? value;
  return name === "sshPublicKey" && isGeneratedKey(value) ? undefined : value;
}

function itemWithoutUnset(item: unknown): unknown {
  if (!isJsonObject(item)) return item;
  const fields = Object.entries(item).map(([name, field]) => {
    const isTexts = MAP_OF_TEXTS.test(name) && isJsonObject(field);
    return [name, isTexts ? unlessEmpty(field, name) : withoutUnset(field, name)] as const;
  });
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

function unlessEmpty(value: object, name: string): object | undefined {
  return Object.keys(value).length > 0 || MEANINGFUL_WHEN_EMPTY.includes(name) ? value : undefined;
}

function isGeneratedKey(encoded: unknown): boolean {
  return (
    typeof encoded === "string" && GENERATED_KEY.test(Buffer.from(encoded, "base64").toString())
  );
}
