import { expect, test } from "vitest";
import { KubeClient } from "../../../shared/kube/client.ts";
import { systemClock } from "../../../shared/runtime/clock.ts";

const SECRETS = { apiVersion: "v1", plural: "secrets", namespace: "default" };

function clientOfServerThatAnswers(body: object) {
  return new KubeClient({
    access: { server: new URL("https://cluster.test"), token: undefined, tls: {} },
    outbound: async () => ({ status: 200, body: JSON.stringify(body) }),
    clock: systemClock,
    timeout: 10_000,
    signal: new AbortController().signal,
  });
}

test("a list of metadata with null for its items is empty, as kube-apiserver means it", async () => {
  const client = clientOfServerThatAnswers({
    kind: "PartialObjectMetadataList",
    apiVersion: "meta.k8s.io/v1",
    metadata: { resourceVersion: "1122" },
    items: null,
  });

  expect(await client.listMetadata(SECRETS, "owner=helm")).toEqual([]);
});

test("an answer with no items at all is not taken for an empty list", async () => {
  const listing = clientOfServerThatAnswers({ status: "ok" }).list(SECRETS);

  await expect(listing).rejects.toMatchObject({ reason: "NotKubernetes" });
});
