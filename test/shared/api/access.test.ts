import { generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterAll, describe, expect, it } from "vitest";
import { PROVIDER_GROUP } from "../../../shared/api/routes/route.ts";
import { routesFor } from "../../../shared/api/routes/index.ts";
import { kinds } from "../../../shared/kinds.ts";
import { startIssuer, TENANT } from "../../support/issuer.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";
import { World } from "../../support/world.ts";

const NOW = new VirtualClock().now();
const issuer = await startIssuer(() => NOW);
const world = new World(issuer.settings);
afterAll(() => issuer.close());

/** Every method of every route that is served, in the namespace `team`. */
const REQUESTS = routesFor(kinds).flatMap(([pattern, route]) => {
  const path = pattern
    .replace(":namespace", "team")
    .replace(":name", "team")
    .replace(PROVIDER_GROUP, "controlplane.cluster.x-k8s.io")
    .replace(":version", "v1beta1")
    .replace(":plural", "rke2controlplanes");
  return Object.keys(route).map((method) => ({ method, path }));
});
type Asked = (typeof REQUESTS)[number];

// What each request should take, worked out from its path and not from what its route declares.
const isOpenToAnyRole = ({ path }: Asked) =>
  /^\/(version|openapi\/.*|api|api\/v1|apis(\/[^/]+){0,2}|plan(\/deletion|\/stored)?)$/.test(
    path,
  ) || /\/(customresourcedefinitions|selfsubject\w*reviews)\b/.test(path);
const isInTeam = ({ path }: Asked) => /\/namespaces\/team\/(?!runs$|reconcile$|status$)/.test(path);
const isRead = ({ method }: Asked) => method === "GET";
const isSteering = ({ path }: Asked) =>
  /\/(reconcile|promote|abort|retry)$|\/clusterclasses\/team\/(approve|halt|resume)$/.test(path);

const MAY: Record<string, (request: Asked) => boolean> = {
  reader: isRead,
  operator: (request) => isRead(request) || isSteering(request),
  admin: () => true,
  "reader:team": (request) => isInTeam(request) && isRead(request),
  "operator:team": (request) => isInTeam(request) && (isRead(request) || isSteering(request)),
  "admin:team": isInTeam,
  "admin:other": () => false,
};

async function answersTo(token: string) {
  const api = world.api.as(token);
  const answers = [];
  for (const request of REQUESTS) {
    const status = await api.statusOf(request.method, request.path);
    answers.push({ ...request, status });
  }
  return answers;
}

const { privateKey: strangersKey } = await generateKeyPair("RS256");
const admin = issuer.claimsFor(["admin"]);
const BAD_TOKENS = {
  "no token": "",
  "a made-up token": "not-a-token-that-anyone-has",
  "an expired token": await issuer.token(["admin"], { exp: NOW / 1000 - 60 }),
  "a token that never expires": await issuer.token(["admin"], { exp: undefined }),
  "a token that is not valid yet": await issuer.token(["admin"], { nbf: NOW / 1000 + 60 }),
  "a wrong audience": await issuer.token(["admin"], { aud: "api://another" }),
  "a wrong issuer": await issuer.token(["admin"], { iss: "https://login.example/other/v2.0" }),
  "a wrong signature": await issuer.token(["admin"], {}, strangersKey),
  "alg: none": new UnsecuredJWT(admin).encode(),
  "alg: HS256": await new SignJWT(admin)
    .setProtectedHeader({ alg: "HS256", kid: "one" })
    .sign(new Uint8Array(32)),
};

describe("every route", () => {
  it.each(Object.entries(MAY))("gives %s what that role may do, and no more", async (role, may) => {
    const answers = await answersTo(await issuer.token([role]));

    const isWrong = (answer: (typeof answers)[number]) =>
      isOpenToAnyRole(answer) || may(answer)
        ? [401, 403].includes(answer.status) || answer.status >= 500
        : answer.status !== 403;
    expect(answers.filter(isWrong)).toEqual([]);
    expect(answers.length).toBeGreaterThan(300);
  });

  it.each(Object.entries(BAD_TOKENS))("answers %s with 401", async (_, token) => {
    expect((await answersTo(token)).filter(({ status }) => status !== 401)).toEqual([]);
  });

  it("but discovery is closed to someone who has signed in with none of Slipway's roles", async () => {
    const answers = await answersTo(await issuer.token(["administrator", "admin:"]));

    expect(answers.filter((each) => each.status !== 403 && !isOpenToAnyRole(each))).toEqual([]);
  });
});

it.each(["operator", "admin:other"])(
  "refuses %s the plans of what is stored in team",
  async (role) => {
    const items = [
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "team" } },
    ];
    const api = world.api.as(await issuer.token([role]));

    expect((await api.request("POST", "/plan/deletion", { items })).status).toBe(403);
    expect((await api.request("POST", "/plan/stored", { items })).status).toBe(403);
  },
);

it.each(["/healthz", "/livez", "/readyz"])("%s is open to all", async (path) => {
  expect(await world.api.as("").statusOf("GET", path)).toBe(200);
});

it("takes a version 1 token, and puts its change down to the name and object id in it", async () => {
  const v1 = { iss: `https://sts.windows.net/${TENANT}/`, preferred_username: undefined };
  const api = world.api.as(await issuer.token(["Admin"], { ...v1, upn: "ada@example.com" }));
  const settings = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" } };

  await api.apply(settings);

  const { annotations } = (await api.get(settings)).metadata;
  expect(annotations["slipway.dev/changed-by"]).toBe("ada@example.com (1234)");
});

it("answers 503, not 401, while the issuer's keys cannot be fetched", async () => {
  const gone = await startIssuer(() => NOW);
  const token = await gone.token(["admin"]);
  gone.close();

  expect(await new World(gone.settings).api.as(token).statusOf("GET", "/version")).toBe(503);
});
