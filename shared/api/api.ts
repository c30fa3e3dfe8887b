import { Hono } from "hono/quick";
import type { ControlPlane } from "../engine/control-plane.ts";
import type { Kind } from "../objects/kind.ts";
import type { AuthSettings } from "../runtime/auth-settings.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Log } from "../runtime/log.ts";
import { authenticator } from "./auth/authentication.ts";
import type { Caller } from "./auth/caller.ts";
import { viewFor } from "./auth/view.ts";
import { Author } from "./author.ts";
import { checkQuery } from "./query.ts";
import { failure, refusal } from "./responses.ts";
import type { Call, Route } from "./route.ts";
import { routesFor } from "./routes.ts";
import { notServed, StatusError } from "./status.ts";
import { anyOf } from "./wording.ts";
import { Writes } from "./writes.ts";

/** All that is open to everyone. */
const HEALTH_CHECKS = ["/healthz", "/livez", "/readyz"];

export interface ApiOptions {
  controlPlane: ControlPlane;
  kinds: readonly Kind[];
  clock: Clock;
  /** With no token and no issuer in it, everyone is refused. */
  auth: AuthSettings;
  log: Log;
}

export interface Api {
  /** Never rejects: every error becomes a `Status`. */
  fetch: (request: Request) => Promise<Response>;
}

export function createApi({ controlPlane: plane, kinds, clock, auth, log }: ApiOptions): Api {
  const authenticate = authenticator(auth, clock);
  // This preset compiles no routing table, which a cold start would pay for.
  const app = new Hono<{ Variables: { caller: Caller } }>({ strict: false });

  app.on("GET", HEALTH_CHECKS, (context) => context.text("ok"));
  app.use(async (context, next) => {
    context.set("caller", await authenticate(context.req.raw));
    await next();
  });
  for (const [path, route] of routesFor(kinds)) {
    app.all(path, ({ req, var: { caller } }) => {
      const controlPlane = viewFor(caller, plane, kinds);
      const writes = new Writes(controlPlane, kinds, clock, new Author(caller, kinds, log));
      const asked = { request: req.raw, query: new URL(req.url).searchParams, params: req.param() };
      return dispatch(route, { ...asked, caller, controlPlane, writes, kinds, clock });
    });
  }
  app.notFound(({ req }) => refusal(notServed(req.raw)));
  app.onError((error, { req }) => failure(error, req.raw, log));

  return {
    async fetch(request) {
      try {
        return await app.fetch(request);
      } catch (thrown) {
        // Hono hands only instances of Error to onError.
        return failure(thrown, request, log);
      }
    },
  };
}

async function dispatch(route: Route<Call>, call: Call): Promise<Response> {
  const method = call.request.method === "HEAD" ? "GET" : call.request.method;
  const operation = Object.hasOwn(route, method) ? route[method] : undefined;
  if (!operation) return methodNotAllowed(method, Object.keys(route));
  if (operation.role !== "any") call.caller.require(operation.role, call.params["namespace"] ?? "");
  checkQuery(call.query, operation.parameters);
  return operation.handle(call);
}

function methodNotAllowed(method: string, allowed: string[]): Response {
  const message = `${method} is not supported here; use ${anyOf(allowed)}`;
  const response = refusal(new StatusError("MethodNotAllowed", message));
  response.headers.set("Allow", allowed.join(", "));
  return response;
}
