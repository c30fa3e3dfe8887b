import { Blocked } from "../../../engine/blocked.ts";
import { readSecret } from "../../../engine/secrets.ts";
import { reachableAddress } from "../../../kube/addresses.ts";
import type { KubeContext } from "../../../kube/connect.ts";
import { OutboundError } from "../../../kube/outbound.ts";
import type { WorkloadCluster } from "../../../kube/workload-cluster-kind.ts";
import { secretKind } from "../../../model/core-kinds.ts";
import { describeKey, keyOf } from "../../../model/object.ts";
import { formatProblem } from "../../../model/problem.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { TimeoutError, withTimeout } from "../../../runtime/timeout.ts";
import { clusterKeyOf } from "../target.ts";
import { isResolved, MASK, placeholdersIn, plainValues, withArgs } from "./args.ts";
import type { AnalysisRun } from "./kinds.ts";
import { queryProblems } from "./metric-problems.ts";
import { basicCredentials, readAnswer, requestFor, type Answer } from "./prometheus.ts";
import type { PrometheusQuery } from "./schema.ts";

/** The rest of the phase is for saving, so that a silent server is counted as an error. */
const SHARE_OF_PHASE = 5 / 6;
const MAX_SECRET_LENGTH = 16_000;

/** Puts one query to Prometheus. Nothing in the answer holds a secret. */
export async function ask(
  context: KubeContext,
  run: AnalysisRun,
  written: PrometheusQuery,
): Promise<Answer> {
  const { clock, timing, signal: within } = context;
  const limit = Math.round(
    Math.min((written.timeout ?? 30) * SECOND, timing.phase * SHARE_OF_PHASE),
  );
  try {
    return await withTimeout(clock, { scope: "call", limit, within }, (signal) =>
      exchange({ ...context, signal }, run, written),
    );
  } catch (error) {
    if (error instanceof Blocked) return { failure: error.message };
    if (!(error instanceof TimeoutError && error.scope === "call")) throw error;
    return { failure: `Prometheus did not answer within ${limit / SECOND} s` };
  }
}

async function exchange(
  { objects, services, clock, signal }: KubeContext,
  run: AnalysisRun,
  written: PrometheusQuery,
): Promise<Answer> {
  const plain = plainValues(run.spec.args);
  const secrets = await secretsFor(objects, run, written);
  const query = withArgs(written, new Map([...plain, ...secrets]));
  const [problem] = queryProblems(query);
  if (problem) return { failure: `with its secrets filled in, ${formatProblem(problem)}` };
  if (!URL.canParse(query.address)) return { failure: "with its secrets, address is not a URL" };

  // An error may quote any part of an address or a query, in any form, so masking would not do.
  const open = withArgs(written, plain);
  const isAddressSecret = !isResolved(open.address);
  const mayQuote = !isAddressSecret && isResolved(open.query);

  const clusterKey = clusterKeyOf(run);
  const cluster = (await objects.get(clusterKey)) as WorkloadCluster | undefined;
  const address = new URL(query.address);
  const target = reachableAddress(address, cluster?.spec.addresses);
  if (!target) {
    const from = isAddressSecret ? MASK : address.origin;
    const where = `${describeKey(clusterKey)}${cluster ? "" : ", which does not exist yet"}`;
    return {
      failure: `${from} is an address inside the cluster; add {from: "${from}", to: A_REACHABLE_URL} to spec.addresses of ${where}`,
    };
  }

  const tls = { ...target.tls, insecure: query.insecure && !target.tls.ca };
  try {
    const request = requestFor(query, target.url, clock.now());
    const answer = readAnswer(await services.outbound({ ...request, tls, signal }));
    const said = mayQuote && answer.said ? masked(answer.said, query, secrets) : undefined;
    return { ...answer, said };
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    if (isAddressSecret) return { failure: `cannot query ${MASK}: ${error.reason}` };
    return { failure: masked(error.message, query, secrets) };
  }
}

async function secretsFor(
  objects: KubeContext["objects"],
  run: AnalysisRun,
  query: PrometheusQuery,
): Promise<Map<string, string>> {
  const used = new Set(placeholdersIn(query).map(({ name }) => name));
  const secrets = new Map<string, string>();
  for (const { name, valueFrom } of run.spec.args ?? []) {
    if (!valueFrom || !used.has(name)) continue;
    const { name: secret, key } = valueFrom.secretKeyRef;
    const source = { ...keyOf(run), group: secretKind.group, kind: secretKind.kind, name: secret };
    const value = await readSecret(objects, source, [key], keyOf(run));
    if (value.length > MAX_SECRET_LENGTH) {
      throw new Blocked(
        "SecretTooLong",
        `the arg "${name}" is over ${MAX_SECRET_LENGTH} characters`,
      );
    }
    secrets.set(name, value);
  }
  return secrets;
}

/** A server may repeat a token without its `Bearer `, or encoded. */
function masked(text: string, query: PrometheusQuery, secrets: Map<string, string>): string {
  const basic = query.authentication?.basicAuth;
  const values = [...secrets.values(), ...(basic ? [basicCredentials(basic)] : [])];
  const forms = values
    .flatMap((value) => [value, value.replace(/^\w+ +/, "")])
    .flatMap((value) => [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)])
    .toSorted((a, b) => b.length - a.length);
  return forms.reduce((rest, form) => rest.replaceAll(form, MASK), text);
}
