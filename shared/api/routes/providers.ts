import { opaqueKind, scalable } from "../../model/provider-kinds.ts";
import { OBJECT_FORMATS, readBody, readObjectBytes } from "../bodies/body.ts";
import { identify } from "../../model/admission/identify.ts";
import { kindRoutes, type Resolved } from "./kinds.ts";
import { providerKindAt } from "../provided-kinds.ts";
import { PROVIDER_GROUP, type Call, type Route } from "./route.ts";
import { badField, notServed } from "../status.ts";

/** One set of routes serves all the providers' kinds that have no row in the table. */
export function providerRoutes(): [string, Route<Call>][] {
  const template = scalable(opaqueKind({ group: "", kind: "", versions: [""] }, ""));
  return kindRoutes(
    `/apis/${PROVIDER_GROUP}/:version`,
    { ...template, plural: ":plural" },
    resolve,
  );
}

async function resolve(call: Call, path: string): Promise<Resolved> {
  const { group = "", version = "", plural = "", name } = call.params;
  const isInTable = call.kinds.some(
    (kind) => kind.group === group && kind.plural === plural && !kind.sharesName,
  );
  if (isInTable) throw notServed(call.request);

  const kind = await providerKindAt(call);
  if (!kind && call.request.method === "POST" && name === undefined) return resolveNewKind(call);
  if (!kind || (path.endsWith("/scale") && !kind.scale)) throw notServed(call.request);
  return { call, kind, version };
}

/** For the first object of a provider's kind. The path has only the plural, so the body names the kind. */
async function resolveNewKind(call: Call): Promise<Resolved> {
  const { group = "", version = "", plural = "" } = call.params;
  const { url, method, headers } = call.request;
  const body = await readObjectBytes(call.request);
  const unread = (): Request => new Request(url, { method, headers, body });
  const { kind: name } = await readBody(unread(), OBJECT_FORMATS);
  const { kind, problems } = identify(call.kinds, {
    apiVersion: `${group}/${version}`,
    kind: name,
  });
  const [problem] = problems;
  if (!kind && problem) throw badField(problem.path, problem.message);
  if (problem || kind?.plural !== plural) throw notServed(call.request);
  return { call: { ...call, request: unread() }, kind, version };
}
