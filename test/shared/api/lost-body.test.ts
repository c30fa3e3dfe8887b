import { expect, it } from "vitest";
import { ApiClient, pathOf } from "../../support/api-client.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();
const ROLLOUT = "/apis/argoproj.io/v1alpha1/namespaces/default/rollouts/web";

/** As the Functions host hands a chunked request on: all of its headers, and no body. */
function chunked(world) {
  return new ApiClient(world.api.token, (request) => {
    const headers = [...request.headers, ["transfer-encoding", "chunked"]];
    return world.api.fetch(new Request(request.url, { method: request.method, headers }));
  });
}

it.each([
  ["DELETE", pathOf(demo)],
  ["PUT", pathOf(demo)],
  ["PATCH", pathOf(demo)],
  ["PATCH", `${pathOf(demo)}/status`],
  ["POST", "/api/v1/namespaces/default/secrets"],
  ["POST", `${ROLLOUT}/promote`],
  ["POST", "/plan"],
  ["POST", "/doctor"],
  ["POST", "/restore"],
])("answers %s %s with 411 when the host has dropped its body", async (method, path) => {
  const world = new World();
  await world.api.apply(demo);
  const { status, body } = await chunked(world).request(method, path, { dryRun: ["All"] });
  expect([status, body.reason]).toEqual([411, "LengthRequired"]);
  expect(body.message).toContain("Content-Length");
  expect((await world.api.get(demo)).metadata.deletionTimestamp).toBeUndefined();
});

it.each([`${pathOf(demo)}/reconcile`, "/rotate-key"])(
  "serves a chunked POST %s, which reads no body",
  async (path) => {
    const world = new World();
    await world.api.apply(demo);
    expect((await chunked(world).request("POST", path)).status).toBeLessThan(300);
  },
);
