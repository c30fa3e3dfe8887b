import { SECOND } from "../../../shared/runtime/clock.ts";
import type { AppFunction } from "./functions-core.ts";
import type { HttpCall, HttpReply } from "./protocol.ts";
import type { Route } from "./route.ts";
import { statusReply } from "./status-reply.ts";

export interface HttpFunction {
  route: Route;
  methods: string[];
  invoke: AppFunction["invoke"];
}

type Nullable<T> = { value: T } | undefined;

interface RpcCookie {
  name: string;
  value: string;
  domain: Nullable<string>;
  path: Nullable<string>;
  expires: Nullable<{ seconds: number }>;
  maxAge: Nullable<number>;
  secure: Nullable<boolean>;
  httpOnly: Nullable<boolean>;
  sameSite: keyof typeof SAME_SITE;
}

interface RpcResponse {
  statusCode: string;
  /** The library has joined repeated headers with commas. */
  headers: Record<string, string>;
  cookies: RpcCookie[];
  body?: { bytes?: Uint8Array };
}

const SAME_SITE = { none: undefined, lax: "Lax", strict: "Strict", explicitNone: "None" };
const NO_CONTENT: RpcResponse = { statusCode: "204", headers: {}, cookies: [] };

/** Passes a request to the most specific function that takes it. */
export async function serveHttp(functions: HttpFunction[], call: HttpCall): Promise<HttpReply> {
  const { method, url, headers, body } = call;
  const { pathname } = new URL(url);
  const [chosen] = functions
    .filter(({ methods, route }) => methods.includes(method) && route.match(pathname))
    .sort((a, b) => a.route.precedence.localeCompare(b.route.precedence));
  if (!chosen) return statusReply(404, `no function serves ${method} ${pathname}`);

  const params = chosen.route.match(pathname);
  const request = { method, url, headers, params, body: body.length > 0 ? { bytes: body } : {} };
  try {
    const { http = NO_CONTENT } = await chosen.invoke({ http: request });
    return replyOf(http as RpcResponse);
  } catch {
    return statusReply(500, "the function failed: its error is in slipway.log");
  }
}

function replyOf({ statusCode, headers, cookies, body }: RpcResponse): HttpReply {
  const setCookie = [headers["set-cookie"] ?? [], cookies.map(cookieHeader)].flat();
  return {
    status: Number(statusCode),
    headers: { ...headers, "set-cookie": setCookie },
    body: body?.bytes ?? new Uint8Array(),
  };
}

function cookieHeader(cookie: RpcCookie): string {
  const { domain, path, expires, maxAge, secure, httpOnly } = cookie;
  const sameSite = SAME_SITE[cookie.sameSite];
  return [
    `${cookie.name}=${encodeURIComponent(cookie.value)}`,
    domain && `Domain=${domain.value}`,
    path && `Path=${path.value}`,
    expires && `Expires=${new Date(expires.value.seconds * SECOND).toUTCString()}`,
    maxAge && `Max-Age=${maxAge.value}`,
    secure?.value && "Secure",
    httpOnly?.value && "HttpOnly",
    sameSite && `SameSite=${sameSite}`,
  ]
    .filter(Boolean)
    .join("; ");
}
