import { waiting } from "../../../engine/conditions.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import type { Problem } from "../../../model/problem.ts";
import { checkSpec, currentReadiness, invalidSpec, listAddons, readSpec } from "../objects.ts";
import { DELETED, worstOf, type Readiness } from "../readiness.ts";
import type { AddonType, SummaryContext } from "../summary-job.ts";
import { proxyNameOf, RELEASE } from "./release-proxy.ts";
import { proxySchema, type ProxySpec } from "./schema.ts";
import { compileValues, templateProblems } from "./values.ts";

export const helmChartProxyType: AddonType = {
  conditionType: "HelmReleaseProxiesReady",
  check: readProxy,
  cleanUp: deleteReleases,
};

/** Throws Blocked for whatever is wrong with a proxy in any cluster. */
export function readProxy(proxy: StoredObject): ProxySpec {
  const spec = readSpec(proxySchema, proxy);
  const problems = [...secretProblems(spec, keyOf(proxy).namespace)];
  if (problems.length > 0) throw invalidSpec(problems);
  compileValues(spec);
  return spec;
}

/** What `readProxy` would throw for. */
export function proxyProblems(proxy: StoredObject): Problem[] {
  const { spec, problems } = checkSpec(proxySchema, proxy);
  if (!spec) return problems;
  return [...secretProblems(spec, keyOf(proxy).namespace), ...templateProblems(spec)];
}

function* secretProblems(spec: ProxySpec, namespace: string): Iterable<Problem> {
  const secrets = [
    [["credentials", "secret"], spec.credentials?.secret],
    [["tlsConfig", "caSecret"], spec.tlsConfig?.caSecret],
  ] as const;
  for (const [path, secret] of secrets) {
    if ((secret?.namespace ?? namespace) === namespace) continue;
    const message = `must be the proxy's own namespace, "${namespace}"; copy the Secret there`;
    yield { path: ["spec", ...path, "namespace"], message };
  }
  if (spec.credentials && !spec.repoURL.startsWith("oci://")) {
    yield { path: ["spec", "credentials"], message: "works only with an oci:// repoURL" };
  }
}

/** How far the deletion of a HelmReleaseProxy has come. */
export function removalReadiness(release: StoredObject): Readiness {
  const current = release.metadata.deletionTimestamp ? currentReadiness(release) : undefined;
  return current?.status === "False"
    ? current
    : waiting("Uninstalling", `it waits for the deletion of ${RELEASE} ${release.metadata.name}`);
}

async function deleteReleases(context: SummaryContext): Promise<Readiness> {
  const { object, objects } = context;
  const releases = (await listAddons(objects, object, RELEASE)).filter(
    (release) => isEnrolled(release) && proxyNameOf(release) === object.metadata.name,
  );
  await context.saveCheckpoint();
  for (const release of releases) await objects.delete(keyOf(release), object);
  const parts = releases.map((release) => ({
    ...removalReadiness(release),
    subject: `Cluster ${clusterNameOf(release)}`,
  }));
  return worstOf(parts) ?? DELETED;
}
