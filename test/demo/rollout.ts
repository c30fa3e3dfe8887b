import { KubeCluster } from "../support/kube-cluster.ts";
import { Project, startOpenShift } from "../support/openshift/project.ts";
import { lastEntry, Release, ROUTE } from "../support/openshift/release.ts";
import { atWeight, failures, shareOf, type Traffic } from "../support/openshift/traffic.ts";

const cluster = new KubeCluster();
const started = Date.now();
let isInterrupted = false;

function say(text: string) {
  const seconds = Math.round((Date.now() - started) / 1000);
  if (!isInterrupted) console.log(`${String(seconds).padStart(4)}s  ${text}`);
}

function heading(text: string) {
  if (!isInterrupted) console.log(`\n${text}`);
}

/** Says what the cluster holds whenever that changes. */
function narrate(project: Project) {
  let said = "";
  project.repeat(250, async () => {
    const weight = await project.canaryWeight(ROUTE);
    const versions = (await project.podVersions()).toSorted();
    const pods = [...new Set(versions)].map(
      (version) => `${versions.filter((each) => each === version).length} of ${version}`,
    );
    const line = `Route: stable ${100 - weight}, canary ${weight}. Pods: ${pods.join(", ")}.`;
    if (line !== said) say((said = line));
  });
}

/** Lets the analysis decide, and fails unless `survivor` is what it leaves. */
async function releaseVersion(
  release: Release,
  traffic: Traffic,
  version: string,
  survivor: string,
) {
  const { count } = traffic;
  await release.applyExample(version);
  const status = await release.untilDecided();
  const isGood = version === survivor;
  const entry = lastEntry(status, isGood ? "Passed" : "Aborted");
  if (status.phase !== (isGood ? "Healthy" : "Degraded") || !entry) {
    throw new Error(`${version} ended as ${status.phase}: ${status.message}`);
  }
  say(`${entry.action}: ${entry.message}`);
  for (const part of entry.evidence?.flatMap((line) => line.split("; ")) ?? []) say(`  ${part}`);
  await release.untilOnly(survivor);

  const afterwards = await release.project.sample(traffic);
  const answers = await traffic.answers(count);
  const split = atWeight(20, answers);
  say(`At 80/20, ${version} answered ${shareOf(version, split).toFixed(1)}% of ${split.length}.`);
  say(`Now ${survivor} answers ${shareOf(survivor, afterwards)}%.`);
  say(`${failures(answers).length} of ${answers.length} requests failed.`);
}

async function play(release: Release) {
  const { project } = release;
  await project.start();
  await release.start();
  say("Applying examples/rollout.yaml with the image v1.");
  const traffic = await release.deployExample();
  say(`Sending 50 requests a second to ${project.router.urlOf(ROUTE)}`);

  heading("A good release: v2");
  narrate(project);
  await releaseVersion(release, traffic, "v2", "v2");

  heading("A bad release: v3-500 passes its readiness probe, and answers 500");
  await releaseVersion(release, traffic, "v3-500", "v2");

  heading("A change of mind: v4 is aborted by hand, during an analysis of an hour");
  await release.applyExample("v4", { ANALYSIS_WINDOW: "1h" });
  await release.until("analysis", ({ canary }) => canary?.currentStepAnalysisRunStatus);
  await project.sample(traffic);
  say(`The abort reached the Route in ${await release.timeAbort()} ms.`);
  await release.untilOnly("v2");
}

let release: Release | undefined;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    isInterrupted = true;
    process.exitCode = 130;
    // Every wait then fails, which leads to the clearing up below.
    void release?.project.stop();
  });
}

try {
  heading("Starting etcd, Kubernetes, HAProxy, Prometheus and Slipway, all on loopback");
  await startOpenShift(cluster);
  release = new Release(new Project(cluster, "shop"));
  if (!isInterrupted) await play(release);
} catch (error) {
  if (!isInterrupted) throw error;
} finally {
  await Promise.allSettled([release?.stop(), release?.project.stop()]);
  await cluster.stop();
  console.log("\nEverything is stopped, and its files are removed.");
}
