import pLimit from "p-limit";
import type { ApiClient } from "../support/api-client.ts";
import { KubeCluster } from "../support/kube-cluster.ts";
import { azureCluster, identity } from "../support/manifests.ts";
import { Project, startOpenShift } from "../support/openshift/project.ts";
import { Release } from "../support/openshift/release.ts";
import { seconds, type Result } from "./result.ts";

export const CREATES = 50;
const APPLIES_AT_ONCE = 8;
const ABORT_GOAL = 2000;

/** Applies default networks, all in the usual subscription, and does not wait for them. */
export async function applyCrowd(api: ApiClient) {
  await pLimit(APPLIES_AT_ONCE).map(Array.from({ length: CREATES }), (_, index) =>
    api.apply(azureCluster(`crowd-${index}`)),
  );
}

/** A canary on a real API server is aborted as soon as the last of the creates has been applied. */
export async function measureAbort(): Promise<Result> {
  const delay = await withRelease(async (release) => {
    const { api, rollout } = release;
    await api.apply(identity());
    await release.applyExample("v1");
    await release.untilPhase("Healthy");
    const { spec } = await api.get(rollout);
    spec.strategy.canary.steps = [{ setWeight: 20 }, { pause: {} }];
    spec.template.spec.containers[0].image = "storefront:v2";
    await api.patch(rollout, { spec });
    await release.untilPhase("Paused");

    await applyCrowd(api);
    return release.timeAbort();
  });
  return {
    measure: `From an abort to the Route's change, behind ${CREATES} creates`,
    slipway: seconds(delay),
    against: "",
    outcome: seconds(delay),
    goal: `under ${ABORT_GOAL / 1000} s`,
    met: delay < ABORT_GOAL,
  };
}

async function withRelease<T>(work: (release: Release) => Promise<T>) {
  const cluster = new KubeCluster();
  try {
    await startOpenShift(cluster);
    const project = new Project(cluster, "shop");
    const release = new Release(project);
    try {
      await project.start();
      await release.start();
      return await work(release);
    } finally {
      await Promise.all([release.stop(), project.stop()]);
    }
  } finally {
    await cluster.stop();
  }
}
