import { Hono } from "hono/quick";
import type { ControlPlane } from "../engine/control-plane.ts";
import type { Kind } from "../objects/kind.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Log } from "../runtime/log.ts";
import { authenticate } from "./authentication.ts";
import { OBJECT_FORMATS, readBody } from "./body.ts";
import { itemsOf, planManifests } from "./plan.ts";
import { checkQuery } from "./query.ts";
import { failure, json, refusal } from "./responses.ts";
import { ALL_NAMESPACES, ROUTES, type Call, type Route } from "./routes.ts";
import { StatusError } from "./status.ts";
import { anyOf, quote } from "./wording.ts";
import { Writes } from "./writes.ts";

export interface ApiOptions {
  controlPlane: ControlPlane;
  kinds: readonly Kind[];
  clock: Clock;
  /** Without one, everyone is refused. */
  token: string | undefined;
  log: Log;
}

export interface Api {
  /** Never rejects: every error becomes a `Status`. */
  fetch: (request: Request) => Promise<Response>;
}

export function createApi({ controlPlane, kinds, clock, token, log }: ApiOptions): Api {
  const writes = new Writes(controlPlane, kinds, clock);
  // This preset compiles no routing table, which a cold start would pay for.
  const app = new Hono({ strict: false });

  app.get("/healthz", (context) => context.text("ok"));
  app.use(async ({ req }, next) => {
    authenticate(req.raw, token);
    await next();
  });
  app.post("/plan", async ({ req }) => {
    checkQuery(new URL(req.url).searchParams, []);
    const items = itemsOf(await readBody(req.raw, OBJECT_FORMATS));
    return json(await planManifests(controlPlane, kinds, items));
  });
  app.all("/plan", ({ req }) => methodNotAllowed(req.method, ["POST"]));
  for (const kind of kinds) {
    for (const version of kind.versions) {
      for (const [path, route] of routesOf(kind, version)) {
        app.all(path, ({ req }) => {
          const namespace = req.param("namespace") ?? "";
          const name = req.param("name") ?? "";
          const target = { kind, version, namespace, name };
          const query = new URL(req.url).searchParams;
          return dispatch(route, { request: req.raw, query, target, controlPlane, writes });
        });
      }
    }
  }
  app.notFound(({ req }) =>
    refusal(new StatusError("NotFound", `nothing is served at ${quote(req.path)}`)),
  );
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

function* routesOf(
  { group, plural, namespaced }: Kind,
  version: string,
): Generator<[string, Route]> {
  const root = group ? `/apis/${group}/${version}` : `/api/${version}`;
  const collection = namespaced ? `${root}/namespaces/:namespace/${plural}` : `${root}/${plural}`;
  for (const [path, route] of Object.entries(ROUTES)) yield [collection + path, route];
  if (namespaced) yield [`${root}/${plural}`, ALL_NAMESPACES];
}

async function dispatch(route: Route, call: Call): Promise<Response> {
  const method = call.request.method === "HEAD" ? "GET" : call.request.method;
  const operation = Object.hasOwn(route, method) ? route[method] : undefined;
  if (!operation) return methodNotAllowed(method, Object.keys(route));
  checkQuery(call.query, operation.parameters);
  return operation.handle(call);
}

function methodNotAllowed(method: string, allowed: string[]): Response {
  const message = `${method} is not supported here; use ${anyOf(allowed)}`;
  const response = refusal(new StatusError("MethodNotAllowed", message));
  response.headers.set("Allow", allowed.join(", "));
  return response;
}
