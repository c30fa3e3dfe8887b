import { apiVersionOf, type Kind } from "../../model/kind.ts";
import { OBJECT_FORMATS, readBody } from "../bodies/body.ts";
import { rootOf } from "../discovery/resources.ts";
import { checkMatchesTarget } from "../preconditions.ts";
import { json } from "../responses.ts";
import type { Call, Operation, Routes } from "../routes/route.ts";
import { badField, parseOrRefuse } from "../status.ts";
import { pathAccess, resourceAccess, rulesFor } from "./answers.ts";
import { accessReviewKind, rulesReviewKind, selfReviewKind } from "./kinds.ts";
import type { Permissions } from "./permissions.ts";

/** What `kubectl auth` and k9s ask about their own user. */
export function reviewRoutes(permissions: (call: Call) => Promise<Permissions>): Routes<Call> {
  return {
    ...routeOf(accessReviewKind, async (call, { spec }) => {
      const { resourceAttributes: resource, nonResourceAttributes: path } = spec;
      if (resource && !path) return resourceAccess(call.caller, await permissions(call), resource);
      if (path && !resource) return pathAccess(call.caller, await permissions(call), path);
      throw badField(["spec"], "must have either resourceAttributes or nonResourceAttributes");
    }),
    ...routeOf(rulesReviewKind, async (call, { spec }) =>
      rulesFor(call.caller, await permissions(call), spec.namespace),
    ),
    ...routeOf(selfReviewKind, async ({ caller }) => ({
      userInfo: { username: caller.name, groups: caller.roles },
    })),
  };
}

function routeOf<Content extends object>(
  kind: Kind<Content>,
  statusOf: (call: Call, review: Content) => Promise<object>,
): Routes<Call> {
  const [version] = kind.versions;
  const create: Operation<Call> = {
    role: "any",
    parameters: ["dryRun"],
    async handle(call) {
      const document = await readBody(call.request, OBJECT_FORMATS);
      checkMatchesTarget({ kind, version, namespace: "" }, document);
      const review = parseOrRefuse(kind.schema, document);
      const type = { apiVersion: apiVersionOf(kind), kind: kind.kind };
      return json({ ...type, metadata: {}, ...review, status: await statusOf(call, review) }, 201);
    },
  };
  return { [`${rootOf(kind, version)}/${kind.plural}`]: { POST: create } };
}
