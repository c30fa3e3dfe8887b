import { unescape } from "node:querystring";

export interface Route {
  /** Sorting by this puts literal segments before parameters, and those before a catch-all. */
  precedence: string;
  /** Returns the route's parameters if the path matches. */
  match(path: string): Record<string, string> | undefined;
}

/** Compiles a template of literal segments, `{name}` and a final `{*name}`. */
export function compileRoute(template: string): Route {
  const segments = template.split("/").filter(Boolean).map(compileSegment);
  const pattern = new RegExp(`^${segments.map(({ source }) => source).join("")}/?$`, "i");
  return {
    precedence: segments.map(({ rank }) => rank).join(""),
    match(path) {
      const found = pattern.exec(path);
      if (!found) return undefined;
      const parameters = Object.entries<string | undefined>(found.groups ?? {});
      return Object.fromEntries(parameters.map(([name, value = ""]) => [name, unescape(value)]));
    },
  };
}

function compileSegment(segment: string): { rank: number; source: string } {
  const [, catchAll, name] = /^\{(\*?)(\w+)\}$/.exec(segment) ?? [];
  if (name && catchAll) return { rank: 2, source: `(?:/(?<${name}>.*))?` };
  if (name) return { rank: 1, source: `/(?<${name}>[^/]+)` };
  if (segment.includes("{")) {
    throw new Error(`the route segment ${segment} is not supported by the local host`);
  }
  return { rank: 0, source: `/${segment.replace(/\W/g, "\\$&")}` };
}
