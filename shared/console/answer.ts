export interface ConsoleFile {
  type: string;
  text: string;
  /** Changes when the text does. */
  digest: string;
}

/** By name under /console/. The page's name is empty, and every other name has a digest. */
export type ConsoleFiles = Record<string, ConsoleFile>;

const ROOT = "/console/";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const GUARDS = {
  "Content-Security-Policy": POLICY,
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** Undefined for a request that is the API's to answer. The files hold no data, so all may read. */
export function answerConsole(request: Request, files: () => ConsoleFiles): Response | undefined {
  if (request.method !== "GET" && request.method !== "HEAD") return undefined;
  const { pathname } = new URL(request.url);
  const isBrowser = request.headers.get("accept")?.includes("text/html") ?? false;
  if (pathname === "/console" || (pathname === "/" && isBrowser)) {
    return reply(302, null, { Location: ROOT, "Cache-Control": "no-store" });
  }
  if (!pathname.startsWith(ROOT)) return undefined;

  const name = pathname.slice(ROOT.length);
  const file = new Map(Object.entries(files())).get(name);
  const body = (text: string): string | null => (request.method === "HEAD" ? null : text);
  if (!file) {
    const headers = { "Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store" };
    return reply(404, body(`The console has no such file. It is at ${ROOT}\n`), headers);
  }
  const caching = {
    ETag: `"${file.digest}"`,
    "Cache-Control": name === "" ? "no-cache" : "public, max-age=31536000, immutable",
  };
  if (request.headers.get("if-none-match")?.includes(caching.ETag))
    return reply(304, null, caching);
  return reply(200, body(file.text), { ...caching, "Content-Type": `${file.type}; charset=utf-8` });
}

function reply(status: number, body: string | null, headers: Record<string, string>): Response {
  return new Response(body, { status, headers: { ...GUARDS, ...headers } });
}
