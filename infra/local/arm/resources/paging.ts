import { gatewayError } from "../errors.ts";
import { type ArmResponse, type JsonObject, reply } from "../http.ts";
import type { Call } from "./call.ts";

// Smaller than Azure's pages, so that tests catch a client that ignores nextLink.
const PAGE_SIZE = 100;

/** One page, in order of id. The token is the last id served, so deletions skip nothing. */
export function page<Item extends { id: string }>(
  { url }: Call,
  items: Item[],
  render: (item: Item) => JsonObject,
  { filtered = false }: { filtered?: boolean } = {},
): ArmResponse {
  const query = url.searchParams;
  const top = Number(query.get("$top") ?? PAGE_SIZE);
  if (!Number.isInteger(top) || top < 1) {
    throw gatewayError(400, "InvalidTopValue", "$top must be a positive whole number.");
  }
  if (query.has("$filter") && !filtered) {
    throw gatewayError(400, "InvalidFilterInQueryString", "The simulator does not filter lists.");
  }
  const after = Buffer.from(query.get("$skiptoken") ?? "", "base64url").toString();
  const rest = items
    .filter(({ id }) => id > after)
    .sort((one, other) => (one.id < other.id ? -1 : 1));
  const served = rest.slice(0, Math.min(top, PAGE_SIZE));
  const value = served.map(render);
  const last = served.at(-1);
  if (!last || served.length === rest.length) return reply(200, { value });

  const next = new URL(url);
  next.searchParams.set("$skiptoken", Buffer.from(last.id).toString("base64url"));
  return reply(200, { value, nextLink: next.href });
}
