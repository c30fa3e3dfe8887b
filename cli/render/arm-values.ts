import { nameOf } from "../../shared/azure/client/resource-id.ts";
import { isJsonObject, type JsonObject } from "../../shared/model/json/merge-patch.ts";

/** Fields that Azure adds to an entry, or that the entry's label already shows. */
const OMITTED_FIELDS = new Set(["id", "name", "etag", "type", "provisioningState"]);

type Sentence = (field: (...names: string[]) => string) => string;

/** Entries that read better as a sentence than as their fields, by the name of their list. */
const SENTENCES = new Map<string, Sentence>([
  [
    "securityRules",
    (field) => {
      const end = (side: string): string => {
        const prefixes = [`${side}AddressPrefix`, `${side}AddressPrefixes`];
        const place = field(...prefixes, `${side}ApplicationSecurityGroups`);
        const ports = field(`${side}PortRange`, `${side}PortRanges`);
        return side === "source" && ports === "*" ? place : `${place} port ${ports}`;
      };
      const traffic = `${field("access")} ${field("direction")} ${field("protocol")}`;
      return `${traffic} from ${end("source")} to ${end("destination")}, priority ${field("priority")}`;
    },
  ],
  [
    "loadBalancingRules",
    (field) =>
      `${field("protocol")} ${field("frontendPort")} to ${field("backendAddressPool")} ` +
      `port ${field("backendPort")}`,
  ],
  [
    "outboundRules",
    (field) => `from ${field("backendAddressPool")} through ${field("frontendIPConfigurations")}`,
  ],
  ["probes", (field) => `${field("protocol")} ${field("port")} ${field("requestPath")}`.trim()],
]);

/** Part of an ARM body on one line, with ids cut down to names. `field` is its path. */
export function showValue(value: unknown, field = ""): string {
  if (Array.isArray(value)) {
    return value.length > 0 ? value.map((each) => showValue(each, field)).join(", ") : "(none)";
  }
  if (isJsonObject(value)) return showEntry(value, field);
  if (value === null || value === "") return "(none)";
  if (typeof value !== "string") return JSON.stringify(value);
  return value.startsWith("/subscriptions/") ? nameOf(value) : value;
}

/** An object's own fields and its `properties` together, without the empty ones. */
export function fieldsOf({ properties, ...own }: JsonObject): [string, unknown][] {
  return Object.entries({ ...own, ...(isJsonObject(properties) && properties) }).filter(
    ([name, value]) => !OMITTED_FIELDS.has(name) && !isEmpty(value),
  );
}

function showEntry(entry: JsonObject, field: string): string {
  const fields = new Map(fieldsOf(entry));
  if (fields.size === 0) return showValue(entry["name"] ?? entry["id"] ?? null);
  const sentence = SENTENCES.get(field.replace(/\[[^\]]*\]$/, ""));
  if (!sentence) return [...fields].map(([name, each]) => `${name} ${showValue(each)}`).join(", ");
  return sentence((...names) => {
    const found = names.find((name) => fields.has(name));
    return found ? showValue(fields.get(found)) : "";
  });
}

function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null) return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}
