import { Blocked } from "../../../engine/blocked.ts";
import { readSecret } from "../../../engine/secrets.ts";
import type { KubeContext } from "../../../kube/connect.ts";
import { clusterOfSecret, hasHadMachines } from "../../../kube/machine-secrets.ts";
import { secretKind } from "../../../model/core-kinds.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import { keyOf } from "../../../model/object.ts";
import { formatProblem } from "../../../model/problem.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { TimeoutError, withTimeout } from "../../../runtime/timeout.ts";
import type { Reading } from "../metrics/provider.ts";
import { isResolved, MASK, placeholdersIn, plainValues, withArgs } from "./args.ts";
import type { AnalysisRun } from "./kinds.ts";
import { providerOf } from "./settings.ts";
import type { Metric } from "./schema.ts";

/** The rest of the phase's time is for saving, so that a server's timeout is recorded as an error. */
const SHARE_OF_PHASE = 5 / 6;
const MAX_SECRET_LENGTH = 16_000;

/** Takes one reading from the metric's provider. Nothing in the reading holds a secret. */
export async function readMetric(
  context: KubeContext,
  run: AnalysisRun,
  metric: Metric,
): Promise<Reading> {
  const { clock, timing, signal: within } = context;
  const { provider, config } = providerOf(metric);
  const asked = provider.timeoutSeconds(config) * SECOND;
  const limit = Math.round(Math.min(asked, timing.phase * SHARE_OF_PHASE));
  try {
    return await withTimeout(clock, { scope: "call", limit, within }, (signal) =>
      readWithSecrets({ ...context, signal }, run, metric),
    );
  } catch (error) {
    if (error instanceof Blocked) return { failure: error.message };
    if (!(error instanceof TimeoutError && error.scope === "call")) throw error;
    return { failure: `${provider.noun} did not answer within ${limit / SECOND} s` };
  }
}

async function readWithSecrets(
  context: KubeContext,
  run: AnalysisRun,
  metric: Metric,
): Promise<Reading> {
  const { provider, config: written } = providerOf(metric);
  const plain = plainValues(run.spec.args);
  const secrets = await readSecretArgs(context.objects, run, written);
  const config = withArgs(written, new Map([...plain, ...secrets]));
  const [problem] = provider.problems(config);
  if (problem) return { failure: `with its secrets filled in, ${formatProblem(problem)}` };

  const hidden = [...secrets.values(), ...(provider.derivedSecrets?.(config) ?? [])];
  const mask = (text: string): string => maskSecrets(text, hidden);
  const withoutSecrets = withArgs(written, plain);
  const holdsSecret = (field: string): boolean => !isResolved(valueAt(withoutSecrets, field));
  const reading = await provider.read(config, { ...context, run, holdsSecret, mask });
  return { ...reading, serverMessage: reading.serverMessage && mask(reading.serverMessage) };
}

async function readSecretArgs(
  objects: KubeContext["objects"],
  run: AnalysisRun,
  config: unknown,
): Promise<Map<string, string>> {
  const used = new Set(placeholdersIn(config).map(({ name }) => name));
  const secrets = new Map<string, string>();
  for (const { name, valueFrom } of run.spec.args ?? []) {
    if (!valueFrom || !used.has(name)) continue;
    const { name: secret, key } = valueFrom.secretKeyRef;
    const source = { ...keyOf(run), group: secretKind.group, kind: secretKind.kind, name: secret };
    const cluster = await clusterOfSecret(objects, source);
    if (cluster && (await hasHadMachines(objects, cluster))) {
      throw new Blocked(
        "Forbidden",
        `the arg "${name}" names a Secret of the machines of Cluster ${cluster.metadata.name}, which an analysis may not send anywhere; put its value in a Secret of its own`,
      );
    }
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
function maskSecrets(text: string, secrets: string[]): string {
  const forms = secrets
    .flatMap((value) => [value, value.replace(/^\w+ +/, "")])
    .flatMap((value) => [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)])
    .toSorted((a, b) => b.length - a.length);
  return forms.reduce((rest, form) => rest.replaceAll(form, MASK), text);
}
