import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, type TestContext } from "vitest";
import type { Manifest } from "../../../shared/model/object.ts";
import { KubeCluster } from "../kube-cluster.ts";
import { Project, startOpenShift } from "./project.ts";
import { Release } from "./release.ts";

interface Options {
  /** The Services and Routes, and the Rollout's name, if they are not the example's. */
  app?: Manifest[];
  name?: string;
  settings?: Record<string, string>;
  /** For manifests that name no namespace. It takes a cluster of its own. */
  inDefault?: boolean;
}

/** One cluster for the file. What it returns gives a test its own project and stack. */
export function useOpenShift() {
  const cluster = new KubeCluster();
  beforeAll(() => startOpenShift(cluster));
  afterAll(() => cluster.stop());

  return async (context: TestContext, { app, name, settings, inDefault }: Options = {}) => {
    const own = inDefault ? new KubeCluster() : undefined;
    const namespace = own ? "default" : `shop-${randomBytes(3).toString("hex")}`;
    context.onTestFinished(() => own?.stop());
    if (own) await startOpenShift(own);
    const project = new Project(own ?? cluster, namespace);
    const release = new Release(project, name);
    context.onTestFinished(async () => {
      await Promise.all([release.stop(), project.stop()]);
    });
    await project.start(app);
    await release.start(settings);
    return { project, release };
  };
}
