import { Hono } from "hono/quick";
import type { ControlPlane } from "../engine/control-plane.ts";
import type { ServeStatus } from "../engine/kstatus/serve-status.ts";
import type { FindExposure } from "../model/exposure.ts";
import type { Kind } from "../model/kind.ts";
import type { StoredObject } from "../model/object.ts";
import type { AuthSettings } from "../runtime/auth-settings.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Log } from "../runtime/log.ts";
import { authenticator, refuseImpersonation } from "./auth/authentication.ts";
import type { Caller } from "./auth/caller.ts";
import { viewFor } from "./auth/view.ts";
import { Author } from "./author.ts";
import { definitionKind } from "./definitions/kind.ts";
import { isDefinitionPath } from "./definitions/routes.ts";
import { operationsRoutes, type Operations } from "./routes/operations.ts";
import { checkQuery } from "./query.ts";
import { errorResponse, respondToError } from "./responses.ts";
import { LIVENESS, READINESS } from "./routes/health.ts";
import type { Call, Route } from "./routes/route.ts";
import { routesFor } from "./routes/index.ts";
import { notServed, StatusError } from "./status.ts";
import { anyOf } from "../model/admission/wording.ts";
import { Writes } from "./writes.ts";

export interface ApiOptions {
  controlPlane: ControlPlane;
  kinds: readonly Kind[];
  clock: Clock;
  /** With no token and no issuer in it, everyone is refused. */
  auth: AuthSettings;
  log: Log;
  /** Absent where objects are served with no tables or bus behind them. */
  operations?: Operations;
  /** Absent where no job hands Secrets on. */
  findExposure?: FindExposure;
  /** Absent where no job runs, so that statuses are served as they are stored. */
  serveStatus?: ServeStatus;
}

export interface Api {
  /** Never rejects: every error becomes a `Status`. */
  fetch: (request: Request) => Promise<Response>;
}

export function createApi(options: ApiOptions): Api {
  const { controlPlane: plane, kinds, clock, auth, log, operations } = options;
  const { serveStatus = async (objects): Promise<StoredObject[]> => objects } = options;
  const authenticate = authenticator(auth, clock);
  // This preset compiles no routing table, which a cold start would pay for.
  const app = new Hono<{ Variables: { caller: Caller } }>({ strict: false });

  // The health checks are open to everyone, so the cause of a failure goes only to the log.
  app.on("GET", LIVENESS, (context) => context.text("ok"));
  app.get(READINESS, async (context) => {
    const isReady = (await operations?.isReady()) ?? true;
    context.header("Cache-Control", "no-store");
    return isReady ? context.text("ok") : context.text("not ready", 503);
  });
  app.use(async (context, next) => {
    context.set("caller", await authenticate(context.req.raw));
    refuseImpersonation(context.req.raw);
    await next();
  });
  for (const [path, route] of routesFor(kinds, operations ? operationsRoutes(operations) : {})) {
    app.all(path, async ({ req, var: { caller } }) => {
      let hasShownSecret = false;
      const controlPlane = viewFor(caller, plane, kinds, () => (hasShownSecret = true));
      const author = new Author(caller, kinds, log, options.findExposure);
      const writes = new Writes(controlPlane, kinds, clock, author);
      const parts = { request: req.raw, query: new URL(req.url).searchParams, params: req.param() };
      const call = { ...parts, caller, controlPlane, writes, serveStatus, kinds, clock };
      const response = await dispatch(route, call);
      if (hasShownSecret) logSecretRead(call, log);
      return response;
    });
  }
  app.notFound(({ req }) => errorResponse(notServed(req.raw)));
  app.onError((error, context) =>
    respondToError(error, context.req.raw, log, context.get("caller")),
  );

  return {
    async fetch(request) {
      try {
        return await app.fetch(request);
      } catch (thrown) {
        // Hono hands only instances of Error to onError.
        return respondToError(thrown, request, log);
      }
    },
  };
}

async function dispatch(route: Route<Call>, call: Call): Promise<Response> {
  const method = call.request.method === "HEAD" ? "GET" : call.request.method;
  const operation = Object.hasOwn(route, method) ? route[method] : undefined;
  if (!operation) return methodNotAllowed(call, Object.keys(route));
  if (operation.role !== "any") call.caller.require(operation.role, call.params["namespace"] ?? "");
  checkQuery(call.query, operation.parameters);
  return operation.handle(call);
}

/** Writes count too: the answer to a dry run holds the Secret, and no change is logged for it. */
function logSecretRead({ caller, request, query }: Call, log: Log): void {
  log.info("secret read", {
    by: caller.name,
    method: request.method,
    path: new URL(request.url).pathname,
    labelSelector: query.get("labelSelector") ?? undefined,
    fieldSelector: query.get("fieldSelector") ?? undefined,
  });
}

function methodNotAllowed({ request: { method, url } }: Call, allowed: string[]): Response {
  const advice = isDefinitionPath(new URL(url).pathname)
    ? definitionKind.readOnly
    : `use ${anyOf(allowed)}`;
  const message = `${method} is not supported here; ${advice}`;
  const response = errorResponse(new StatusError("MethodNotAllowed", message));
  response.headers.set("Allow", allowed.join(", "));
  return response;
}
