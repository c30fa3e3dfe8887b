import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import type { Status, StatusCause } from "../../shared/api/status.ts";
import { parseWarnings } from "../../shared/api/warnings.ts";
import { parseObject } from "../../shared/model/json/parse-object.ts";
import { CliError, codeOf, messageOf } from "../errors.ts";
import { textAt } from "../render/fields.ts";
import type { ClientCertificate } from "./credential.ts";
import type { Connection } from "./kubeconfig.ts";

// Long enough for a function app's cold start, which has been seen to take two minutes.
const TIMEOUT = 150_000;

export interface Reply {
  body: unknown;
  warnings: string[];
}

export type Transport = (
  method: string,
  path: string,
  body?: unknown,
  /** In milliseconds. */
  options?: { timeout: number },
) => Promise<Reply>;

interface Route {
  origin: string;
  agent: Agent;
  signal: AbortSignal | undefined;
  isKubernetes: boolean;
}

/** The server answered with an error status. */
export class ApiError extends CliError {
  override name = "ApiError";

  constructor(
    readonly code: number,
    message: string,
    readonly causes: StatusCause[] = [],
  ) {
    super(message);
  }
}

/** No answer came. */
export class ConnectionError extends CliError {
  override name = "ConnectionError";
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.code === 404;
}

/** Gives undefined in place of a 404. */
export function unlessNotFound<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (isNotFound(error)) return undefined;
    throw error;
  });
}

export function isTransient(error: unknown): boolean {
  if (error instanceof ApiError) return error.code >= 500 || error.code === 429;
  return error instanceof ConnectionError;
}

export function httpsTransport(connection: Connection, signal?: AbortSignal): Transport {
  const { server, token, certificate, ca, servername, isKubernetes = false } = connection;
  const agent = new Agent({
    ca,
    ...(servername && { servername }),
    keepAlive: true,
    maxSockets: 8,
  });
  const route = { origin: server.replace(/\/+$/, ""), agent, signal, isKubernetes };
  if (typeof token === "string") return bearerTransport(route, token, certificate);
  const bearing = (text: string): Transport => {
    if (text || isKubernetes) return bearerTransport(route, text, token.certificate ?? certificate);
    throw new CliError(
      "the kubeconfig's plugin gave no token, and Slipway takes no client certificates",
    );
  };

  return async (...call) => {
    const first = await token.token();
    try {
      return await bearing(first)(...call);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 401)) throw error;
      // A refused request has changed nothing, so even a write is safe to send again.
      token.discard(first);
      const second = await token.token();
      if (second === first) throw error;
      return bearing(second)(...call);
    }
  };
}

function bearerTransport(route: Route, token: string, certificate?: ClientCertificate): Transport {
  const { origin, agent, signal } = route;
  return async (method, path, body, { timeout } = { timeout: TIMEOUT }) => {
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers = {
      accept: "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      // The server takes this as the name of the field manager.
      "user-agent": "slipway",
      // Node frames the body of a DELETE only when told its length.
      ...(payload && { "content-length": Buffer.byteLength(payload) }),
    };
    let response: IncomingMessage;
    let content: string;
    try {
      response = await new Promise((resolve, reject) => {
        const options = { method, headers, agent, signal, timeout, ...certificate };
        const sent = request(origin + path, options, resolve);
        sent.on("timeout", () => sent.destroy(new Error(`no answer in ${timeout / 1000}s`)));
        sent.on("error", reject);
        sent.end(payload);
      });
      content = await text(response);
    } catch (error) {
      signal?.throwIfAborted();
      throw unreachable(route, error);
    }
    return interpret(route, response, content);
  };
}

function interpret(
  { origin, isKubernetes }: Route,
  response: IncomingMessage,
  content: string,
): Reply {
  const { statusCode = 0, headers } = response;
  const body = parseObject(content);
  if (statusCode < 300 && body) return { body, warnings: parseWarnings(headers.warning) };
  if (statusCode === 401) {
    if (isKubernetes) throw new ApiError(401, `${origin} refused the kubeconfig's credentials`);
    // The reason for an Entra token, such as a wrong audience, is what leads to the fix.
    const reason = /^the token is not valid(: .+)/.exec(textAt(body, "message"))?.[1] ?? "";
    throw new ApiError(
      401,
      `${origin} refused the token${reason}. Use the kubeconfig made for it.`,
    );
  }
  if (body?.["kind"] === "Status") {
    const { message, details } = body as unknown as Status;
    throw new ApiError(statusCode, message, details?.causes);
  }
  throw new ApiError(
    statusCode,
    `${origin} answered HTTP ${statusCode}, not as ${isKubernetes ? "Kubernetes" : "Slipway's API"} does`,
  );
}

function unreachable({ origin, isKubernetes }: Route, error: unknown): ConnectionError {
  if (isKubernetes) return new ConnectionError(`cannot reach ${origin}: ${messageOf(error)}`);
  const code = codeOf(error) ?? "";
  if (code === "ECONNREFUSED") {
    return new ConnectionError(`nothing is listening at ${origin}. Start it with "slipway serve".`);
  }
  const advice = /CERT|SIGNATURE/.test(code) ? " Is the kubeconfig from another data folder?" : "";
  return new ConnectionError(`cannot reach ${origin}: ${messageOf(error)}.${advice}`);
}
