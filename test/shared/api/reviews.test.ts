import { describe, expect, it } from "vitest";
import { World } from "../../support/world.ts";

const ROLES = [
  "reader",
  "operator",
  "admin",
  "reader:team",
  "operator:team",
  "admin:team",
  "admin:other",
];
const tokenOf = (role: string) => `a-long-enough-token-for-the-${role.replace(":", "-of-")}`;
const tokens = ROLES.map((role) => ({ name: role, token: tokenOf(role), roles: [role] }));
const world = new World({ SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) });

const REVIEWS = "/apis/authorization.k8s.io/v1";
const CAPI = "cluster.x-k8s.io/v1beta1";
const METHODS = {
  list: "GET",
  get: "GET",
  create: "POST",
  update: "PUT",
  patch: "PATCH",
  delete: "DELETE",
};

/** A verb, an apiVersion, a resource, and the namespace in the request's path. */
const REQUESTS = [
  ...Object.keys(METHODS).map((verb) => [verb, CAPI, "clusters", "team"]),
  ["list", CAPI, "clusters", ""],
  ["create", CAPI, "clusters/reconcile", "team"],
  ["patch", CAPI, "machinedeployments/scale", "team"],
  ["patch", CAPI, "clusters/scale", "team"],
  ["create", "argoproj.io/v1alpha1", "rollouts/abort", "team"],
  ["update", "controlplane.cluster.x-k8s.io/v1beta1", "rke2controlplanes/status", "team"],
  ["get", "v1", "secrets", "team"],
  ["list", "v1", "events", "team"],
  ["create", "v1", "events", "team"],
  ["list", "v1", "pods", "team"],
  ["list", "v1", "namespaces", ""],
  ["delete", "v1", "namespaces", ""],
  ["get", "apiextensions.k8s.io/v1", "customresourcedefinitions", ""],
  ["delete", "apiextensions.k8s.io/v1", "customresourcedefinitions", ""],
];

const EXAMPLE = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "team" } };

async function review(role: string, plural: string, spec: object) {
  const { status, body } = await world.api
    .as(tokenOf(role))
    .request("POST", `${REVIEWS}/${plural}`, { spec });
  expect(status).toBe(201);
  return body.status;
}

const canI = (role: string, spec: object) => review(role, "selfsubjectaccessreviews", spec);

/** Whether the request is served, and gets past the check of roles. */
async function passes(role: string, method: string, path: string, sent?: object) {
  const { status, body } = await world.api.as(tokenOf(role)).request(method, path, sent);
  return ![403, 405].includes(status) && !body.message?.startsWith("nothing is served");
}

describe.each(ROLES)("the reviews of %s", (role) => {
  it("agree with its requests about objects", async () => {
    const rulesIn = async (namespace: string) =>
      (await review(role, "selfsubjectrulesreviews", { namespace })).resourceRules;
    const rules = { team: await rulesIn("team"), "": await rulesIn("") };
    for (const [verb, apiVersion, plural, namespace] of REQUESTS) {
      const [resource, subresource] = plural.split("/");
      const group = apiVersion.split("/").at(-2) ?? "";
      const isCollection = ["list", "create"].includes(verb) && !subresource;
      const path = [
        `${group ? "/apis" : "/api"}/${apiVersion}`,
        namespace && `namespaces/${namespace}`,
        resource,
        !isCollection && "demo",
        subresource,
      ];
      const allowed = await passes(role, METHODS[verb], path.filter(Boolean).join("/"));

      const resourceAttributes = { verb, group, resource, subresource, namespace };
      const isListed = rules[namespace].some(
        ({ apiGroups, resources, verbs }) =>
          apiGroups.includes(group) && resources.includes(plural) && verbs.includes(verb),
      );
      const answer = await canI(role, { resourceAttributes });
      expect({ verb, plural, allowed: answer.allowed, isListed }).toEqual({
        verb,
        plural,
        allowed,
        isListed: allowed,
      });
    }
  });

  it("agree with its other requests", async () => {
    for (const [verb, path, body] of [
      ["get", "/apis/cluster.x-k8s.io"],
      ["get", "/export"],
      ["get", "/nowhere"],
      ["post", "/version"],
      ["post", "/cluster/suspend", { name: "a", namespace: role.split(":")[1] ?? "default" }],
      ["post", "/plan", { ...EXAMPLE, metadata: { name: "a", namespace: role.split(":")[1] } }],
    ] as const) {
      const { allowed } = await canI(role, { nonResourceAttributes: { verb, path } });
      expect([path, allowed]).toEqual([path, await passes(role, verb.toUpperCase(), path, body)]);
    }
  });
});

it.each([
  ["admin", { verb: "*", group: "*", resource: "*" }, undefined],
  ["admin:team", { verb: "*", group: "*", resource: "*", namespace: "team" }, undefined],
  ["admin:team", { verb: "*", group: "*", resource: "*" }, "for all namespaces"],
  [
    "operator",
    { verb: "*", resource: "secrets", namespace: "team" },
    'the admin role in namespace "team"',
  ],
  // kubectl sends its current namespace even for a kind that has none.
  ["admin:team", { verb: "get", resource: "namespaces", namespace: "team" }, "for all namespaces"],
  [
    "admin",
    { verb: "create", group: "slipway.dev", resource: "clusterclassrevisions" },
    "no such request",
  ],
  ["admin", { verb: "deletecollection", resource: "secrets" }, "no such request"],
])("%s, asking about %j, is refused for %s", async (role, resourceAttributes, reason) => {
  const answer = await canI(role, { resourceAttributes });
  expect(answer.allowed).toBe(reason === undefined);
  expect(answer.reason ?? "").toContain(reason ?? "");
});

it("refuses a review that asks nothing", async () => {
  const { body } = await world.api.request("POST", `${REVIEWS}/selfsubjectaccessreviews`, {
    spec: {},
  });
  expect(body).toMatchObject({ code: 400, message: expect.stringContaining("resourceAttributes") });
});
