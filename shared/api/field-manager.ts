import { quote } from "../model/admission/wording.ts";
import { MAX_MANAGER_LENGTH } from "../model/field-management/owners.ts";
import { writeOptionsOf } from "./query.ts";
import { badRequest, invalid, type StatusError } from "./status.ts";
import type { ApplyOptions, WriteOptions } from "./writes.ts";

interface Sent {
  request: Request;
  query: URLSearchParams;
}

const UNPRINTABLE = /\p{C}/u;

/** For every write but an apply. A client that names no manager is known by its User-Agent. */
export function updateOptionsOf(sent: Sent): WriteOptions {
  if (sent.query.has("force")) {
    throw badOption(sent, "force", "is only for server-side apply; remove it");
  }
  const [agent = ""] = (sent.request.headers.get("user-agent") ?? "").split("/");
  const fallback = agent.split(UNPRINTABLE).join("").slice(0, MAX_MANAGER_LENGTH) || "unknown";
  return { ...writeOptionsOf(sent.query), manager: namedManager(sent) || fallback };
}

export function applyOptionsOf(sent: Sent): ApplyOptions {
  const manager = namedManager(sent);
  if (!manager) {
    const message = "is required for server-side apply; add ?fieldManager=NAME to the request";
    throw badOption(sent, "fieldManager", message);
  }
  const force = sent.query.get("force") ?? "false";
  if (!/^(true|false|1|0)$/i.test(force)) {
    throw badRequest(`force must be true or false, not ${quote(force)}`);
  }
  return { ...writeOptionsOf(sent.query), manager, force: /^(true|1)$/i.test(force) };
}

function namedManager(sent: Sent): string {
  const name = sent.query.get("fieldManager") ?? "";
  if (name.length <= MAX_MANAGER_LENGTH && !UNPRINTABLE.test(name)) return name;
  const message = `must be at most ${MAX_MANAGER_LENGTH} printable characters`;
  throw badOption(sent, "fieldManager", message);
}

function badOption({ request: { method } }: Sent, name: string, message: string): StatusError {
  const verb = method === "PATCH" ? "Patch" : method === "PUT" ? "Update" : "Create";
  return invalid({ group: "meta.k8s.io", kind: `${verb}Options` }, "", [{ path: [name], message }]);
}
