import { describe, expect, test } from "vitest";
import { workloadCluster } from "../support/kubeconfig.ts";
import { useOpenShift } from "../support/openshift/fixture.ts";
import { HASH_LABEL, readManifests } from "../support/openshift/objects.ts";
import type { Project } from "../support/openshift/project.ts";
import { ROUTE } from "../support/openshift/release.ts";
import { failures, shareOf } from "../support/openshift/traffic.ts";
import { referenceData } from "../support/reference-data.ts";

const setUp = useOpenShift();

const ARGO_HASH = "6cf78c66c5";

/** The example at its seventh revision, as Argo's controller leaves it. Returns its path. */
async function leaveAsArgoDoes({ cluster, namespace }: Project) {
  const container = {
    name: "storefront",
    image: "storefront:v1",
    ports: [{ name: "http", containerPort: 8080 }],
    readinessProbe: { tcpSocket: { port: "http" } },
  };
  const labels = { app: "storefront", [HASH_LABEL]: ARGO_HASH };
  const owner = { apiVersion: "argoproj.io/v1alpha1", kind: "Rollout", name: "storefront" };
  const metadata = {
    name: `storefront-${ARGO_HASH}`,
    labels,
    annotations: { "rollout.argoproj.io/revision": "7" },
    // The garbage collector leaves it be, because this cluster does not serve the owner's kind.
    ownerReferences: [{ ...owner, uid: "0b9a3c1e-5d1f-4c57-9a55-0d2f6f7c8e11", controller: true }],
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const spec = { replicas: 5, selector: { matchLabels: labels }, template };
  await cluster.create(namespace, { apiVersion: "apps/v1", kind: "ReplicaSet", metadata, spec });
  for (const service of ["storefront-stable", "storefront-canary"]) {
    await cluster.request("PATCH", `/api/v1/namespaces/${namespace}/services/${service}`, {
      metadata: { annotations: { "argo-rollouts.argoproj.io/managed-by-rollouts": "storefront" } },
      spec: { selector: labels },
    });
  }
  return `/apis/apps/v1/namespaces/${namespace}/replicasets/${metadata.name}`;
}

describe.concurrent("coming from Argo", () => {
  test.for([
    { file: "openshift-single-route.yaml", weights: [20, 70] },
    { file: "openshift-multiple-routes.yaml", weights: [50] },
  ])("$file runs unedited", async ({ file, weights }, context) => {
    const path = referenceData(context, "manifests", "rollouts", file);
    const app = (await readManifests(path)).filter(({ kind }) => kind !== "Rollout");
    const routes = app.filter(({ kind }) => kind === "Route").map(({ metadata }) => metadata.name);
    const { project, release } = await setUp(context, {
      app,
      name: "rollouts-demo",
      inDefault: true,
    });
    const { cluster, namespace, router } = project;
    await release.api.apply(...workloadCluster(await cluster.kubeconfigOf(namespace, "slipway")));

    expect(await release.slipway(["apply", "-f", path, "--wait"])).toContain("workload cluster");
    const traffic = await Promise.all(routes.map((route) => project.sendTraffic(route)));
    const expectShare = async (weight: number) => {
      const onRoute = weight % 100;
      const isSynced = () => routes.every((route) => router.canaryWeight(route) === onRoute);
      await project.until(`a weight of ${onRoute}`, isSynced);
      for (const answers of await Promise.all(traffic.map((each) => project.sample(each, 200)))) {
        expect(Math.abs(shareOf("v2", answers) - weight)).toBeLessThanOrEqual(3);
      }
    };

    const { template } = (await release.api.get(release.rollout)).spec;
    template.spec.containers[0].image += ":v2";
    await release.api.patch(release.rollout, { spec: { template } });
    for (const [index, weight] of weights.entries()) {
      await release.until(
        `pause at ${weight}%`,
        ({ phase, currentStepIndex }) => phase === "Paused" && currentStepIndex === 2 * index + 1,
      );
      await expectShare(weight);
      await release.command("promote");
    }

    await release.untilPhase("Healthy");
    await release.untilOnly("v2", routes[0]);
    await expectShare(100);
    for (const each of traffic) expect(failures(await each.answers())).toEqual([]);
  });

  test("pods are adopted as they are, once Argo's Rollout has let them go", async (context) => {
    const { project, release } = await setUp(context);
    const replicaSet = await leaveAsArgoDoes(project);
    const podUids = async () => (await project.pods()).map(({ metadata }) => metadata.uid);
    await project.until("five pods", async () => (await podUids()).length === 5);
    const traffic = await project.sendTraffic(ROUTE);
    const uids = await podUids();
    const specs = async () =>
      (await Promise.all([project.replicaSets(), project.services(), project.routes()]))
        .flat()
        .map(({ metadata, spec }) => ({ annotations: metadata.annotations, spec }));
    const before = await specs();

    await release.applyExample("v1");
    await release.until("refusal", (status) => /\bown(s|ed)\b/.test(JSON.stringify(status)));
    expect(await release.api.isReady(release.rollout)).toBe(false);
    expect(await specs()).toEqual(before);

    // As `kubectl delete rollout --cascade=orphan` does.
    await project.cluster.request("PATCH", replicaSet, { metadata: { ownerReferences: null } });
    await release.api.reconcile(release.rollout);

    expect(await release.untilPhase("Healthy")).toMatchObject({ stableRS: ARGO_HASH, revision: 7 });
    await project.sample(traffic);
    expect(await podUids()).toEqual(uids);
    expect(await project.replicaSets()).toHaveLength(1);
    expect(failures(await traffic.answers())).toEqual([]);
  });
});
