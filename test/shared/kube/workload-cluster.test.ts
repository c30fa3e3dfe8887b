import { decodeJwt } from "jose";
import { expect, it } from "vitest";
import { KUBE_HOST, KUBE_TOKEN, kubeconfigFor, workloadCluster } from "../../support/kubeconfig.ts";
import { identity } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const [secret, cluster] = workloadCluster();
const VERSION = { status: 200, body: '{"gitVersion": "v1.34.3"}' };

function answering(reply = VERSION, world = new World()) {
  const requests = [];
  world.hosts.set(KUBE_HOST, async (request) => {
    requests.push(request);
    return reply;
  });
  return { world, requests };
}

async function readyAfter(world: World, ...manifests) {
  await world.api.apply(...manifests);
  await world.settle();
  return world.api.condition(cluster);
}

it("is Ready once its Secret has come and its server answers", async () => {
  const { world, requests } = answering();
  expect(await readyAfter(world, cluster)).toMatchObject({ reason: "SecretNotFound" });

  expect(await readyAfter(world, secret)).toMatchObject({ status: "True" });
  expect((await world.api.get(cluster)).status).toMatchObject({
    server: `https://${KUBE_HOST}`,
    version: "v1.34.3",
  });
  expect(requests[0].headers.authorization).toBe(`Bearer ${KUBE_TOKEN}`);
});

it("keeps trying a server that cannot be reached", async () => {
  const world = new World();
  await world.api.apply(secret, cluster);
  await world.until(async () => (await world.api.condition(cluster))?.reason === "Unreachable");

  await world.pass(5_000);
  answering(VERSION, world);
  await world.until(() => world.api.isReady(cluster), 10_000);
  expect((await world.api.runs(cluster))[0]).toMatchObject({ trigger: "FollowUp" });
});

it("sends nothing for a kubeconfig that it refuses", async () => {
  const { world, requests } = answering();
  const manifests = workloadCluster(kubeconfigFor({}, { exec: { command: "kubelogin" } }));

  expect(await readyAfter(world, ...manifests)).toMatchObject({
    reason: "InvalidKubeconfig",
    message: expect.stringMatching(/Secret default\/default-kubeconfig: user\.exec /),
  });
  expect(requests).toEqual([]);
});

it.each([
  [401, JSON.stringify({ kind: "Status", message: `${KUBE_TOKEN} has expired` }), "401: [secret]"],
  [500, "an internal page", /answered with 500$/],
  [200, "an internal page", /as Kubernetes would$/],
])("repeats of a %i only what is safe", async (status, body, message) => {
  const { world } = answering({ status, body });
  await world.api.apply(secret, cluster);
  await world.until(() => world.api.condition(cluster));

  expect((await world.api.condition(cluster))?.message).toMatch(message);
});

it("signs in to AKS through an identity, with a token that is no good for ARM", async () => {
  const { world, requests } = answering(VERSION, await World.withIdentity());
  const manifests = workloadCluster(kubeconfigFor({}, {}), { identityRef: { name: "identity" } });

  expect(await readyAfter(world, ...manifests)).toMatchObject({ status: "True" });
  expect(decodeJwt(requests[0].headers.authorization.slice("Bearer ".length))).toMatchObject({
    aud: "6dae42f8-4368-4678-94ff-3960e28e3630",
  });
  expect(
    await readyAfter(world, identity({ allowedNamespaces: { list: ["other"] } })),
  ).toMatchObject({
    reason: "NamespaceNotAllowedByIdentity",
  });
});
