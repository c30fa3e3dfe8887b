import { rootCertificates } from "node:tls";
import { describe } from "vitest";
import { stringify } from "yaml";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { KUBE_HOST, kubeconfigFor, workloadCluster } from "../../../../support/kubeconfig.ts";
import { identity } from "../../../../support/manifests.ts";
import { World } from "../../../../support/world.ts";
import { etcd, readiness } from "../../etcd/etcds.ts";
import { analysis, metric, PROMETHEUS, PROMETHEUS_HOST } from "../analysis/prometheus.ts";
import { walkFields, type Json } from "./walk.ts";

const IN_CLUSTER = "https://prometheus.monitoring.svc:9091";

/** Every request to a host that users name, and the conditions of the first object. */
async function requestsFor(objects: Json[], answer: object) {
  const world = new World();
  const requests: unknown[] = [];
  for (const host of [KUBE_HOST, PROMETHEUS_HOST]) {
    world.hosts.set(host, async ({ url, headers, tls }) => {
      requests.push({ at: world.clock.now(), url: url.href, headers, tls });
      return { status: 200, body: JSON.stringify({ gitVersion: "v1.34.3", ...answer }) };
    });
  }
  await world.api.apply(...objects.toReversed());
  await world.pass(MINUTE);
  const { reason, message } = (await world.api.condition(objects[0]))!;
  return { requests, reason, message };
}

function secret(name: string, stringData: object) {
  return { apiVersion: "v1", kind: "Secret", metadata: { name }, stringData };
}

describe("a WorkloadCluster", () => {
  const [, base] = workloadCluster();
  const twoContexts = stringify({
    "current-context": "a",
    contexts: ["a", "b"].map((name) => ({ name, context: { cluster: "c", user: name } })),
    clusters: [{ name: "c", cluster: { server: `https://${KUBE_HOST}` } }],
    users: ["a", "b"].map((name) => ({ name, user: { token: name } })),
  });
  const others = [
    analysis("AnalysisRun", { metrics: [metric({}, { address: IN_CLUSTER })] }),
    identity(),
    secret("default-kubeconfig", { kubeconfig: twoContexts, other: kubeconfigFor() }),
    secret("userless", { kubeconfig: kubeconfigFor({}, {}) }),
  ];
  const { name } = identity().metadata;
  const entra = { kubeconfigSecretRef: { name: "userless" }, identityRef: { name } };
  const mapped = { addresses: [{ from: IN_CLUSTER, to: PROMETHEUS }] };

  walkFields({
    base,
    observe: (cluster) => requestsFor([cluster, ...others], {}),
    probes: {
      "kubeconfigSecretRef.name": ["userless"],
      "kubeconfigSecretRef.key": ["other"],
      context: ["b"],
      "identityRef.name": ["missing", entra],
      "identityRef.namespace": ["elsewhere", entra],
      azureEnvironment: ["AzureChinaCloud"],
      "addresses.0.from": ["https://other.monitoring.svc", mapped],
      "addresses.0.to": [`${PROMETHEUS}/prefix`, mapped],
      "addresses.0.caBundle": [rootCertificates[0], mapped],
      "addresses.0.serverName": ["prometheus.example.com", mapped],
    },
  });
});

describe("an EtcdReadiness", () => {
  const items = [etcd("events"), etcd("main", { lastError: "disk full" })];
  const selecting = {
    selector: { matchExpressions: [{ key: "a", operator: "In", values: ["1"] }] },
  };

  walkFields({
    base: readiness(),
    observe: (wait) => requestsFor([wait, ...workloadCluster()], { items }),
    probes: {
      "workloadClusterRef.name": ["missing"],
      namespace: ["other"],
      "selector.matchLabels": [{ a: "1" }],
      "selector.matchExpressions.0.key": ["b", selecting],
      "selector.matchExpressions.0.operator": ["NotIn", selecting],
      "selector.matchExpressions.0.values.0": ["2", selecting],
      count: [3],
      interval: ["20s"],
      severeThreshold: ["10s"],
      timeout: ["20s"],
    },
  });
});
