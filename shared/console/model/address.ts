import { NO_FILTERS, type Filters } from "./fleet.ts";
import { FLEET_KINDS, isName, type Target } from "./kinds.ts";

/** What the address's fragment asks for. A browser never sends a fragment to the server. */
export type Place =
  | { view: "fleet"; filters: Filters; page: number }
  | { view: "object"; target: Target }
  | { view: "unknown" };

export function placeOf(fragment: string): Place {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(fragment) ?? [];
  if (path === "") {
    const given = new URLSearchParams(query);
    const filters = { ...NO_FILTERS };
    for (const key of Object.keys(filters) as (keyof Filters)[])
      filters[key] = given.get(key) ?? "";
    const page = Math.max(1, Math.trunc(Number(given.get("page"))) || 1);
    return { view: "fleet", filters, page };
  }
  const [word, namespace = "", name = "", ...rest] = path.split("/");
  const kind = FLEET_KINDS.find((each) => each.toLowerCase() === word);
  if (!kind || !isName(namespace) || !isName(name) || rest.length > 0) return { view: "unknown" };
  return { view: "object", target: { kind, namespace, name } };
}

export function fleetLink(filters: Partial<Filters> = {}, page = 1): string {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  if (page > 1) query.set("page", String(page));
  return query.size > 0 ? `#/?${query.toString()}` : "#/";
}

export function objectLink({ kind, namespace, name }: Target): string {
  return `#/${kind.toLowerCase()}/${namespace}/${name}`;
}

/** The token of a link such as `#token=…`. */
export function tokenFromLink(fragment: string): string | undefined {
  if (!fragment.startsWith("#token=")) return undefined;
  const text = fragment.slice("#token=".length);
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Takes a token as people copy it: bare, quoted, after `Bearer`, or in all of `az`'s JSON. */
export function pastedToken(pasted: string): string | undefined {
  const token = (/"accessToken"\s*:\s*"([^"]*)"/.exec(pasted)?.[1] ?? pasted)
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replace(/^Bearer\s+/i, "");
  // Nothing else fits in a header.
  return /^[ -~]+$/.test(token) ? token : undefined;
}
