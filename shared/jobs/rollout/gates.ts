import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { fieldAt } from "../../model/json/json-values.ts";
import { describeKey, type Manifest, type ObjectKey } from "../../model/object.ts";
import { formatPath, parsePath } from "../../model/problem.ts";
import { composeRun } from "./analysis/compose.ts";
import type { AnalysisRunSpec, AnalysisTemplate } from "./analysis/kinds.ts";
import type { RolloutAnalysis } from "./release/step-schema.ts";
import type { Gate } from "./strategies/strategy.ts";
import { ARGO_GROUP } from "./target.ts";

/** What `podTemplateHashValue` stands for. */
export type Hashes = Record<"Stable" | "Latest", string>;

type Argument = NonNullable<RolloutAnalysis["args"]>[number];

export function templateKeysOf({ metadata }: Manifest, { analysis }: Gate): ObjectKey[] {
  return analysis.templates.map(({ templateName: name, clusterScope }) =>
    clusterScope
      ? { group: ARGO_GROUP, kind: "ClusterAnalysisTemplate", namespace: "", name }
      : { group: ARGO_GROUP, kind: "AnalysisTemplate", namespace: metadata.namespace ?? "", name },
  );
}

/** The AnalysisRun that a gate would start now. Throws Blocked, which names the gate. */
export async function composeGate(
  objects: Pick<ObjectReader, "get">,
  rollout: Manifest,
  gate: Gate,
  hashes: Hashes,
): Promise<AnalysisRunSpec> {
  const { args = [], dryRun, measurementRetention } = gate.analysis;
  try {
    const keys = templateKeysOf(rollout, gate);
    const templates = await Promise.all(keys.map((key) => readTemplate(objects, key)));
    return composeRun(templates, {
      args: args.map((arg) => ({ name: arg.name, value: valueOf(arg, rollout, hashes) })),
      mustEnd: gate.mustEnd,
      ...(dryRun && { dryRun }),
      ...(measurementRetention && { measurementRetention }),
    });
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    throw new Blocked(error.reason, `${formatPath(gate.path)}: ${error.message}`);
  }
}

async function readTemplate(
  objects: Pick<ObjectReader, "get">,
  key: ObjectKey,
): Promise<AnalysisTemplate> {
  const template = await objects.get(key);
  if (template) return template as AnalysisTemplate;
  throw new Blocked("TemplateNotFound", `${describeKey(key)} does not exist; create it`);
}

function valueOf({ name, value, valueFrom }: Argument, rollout: Manifest, hashes: Hashes): string {
  const { podTemplateHashValue, fieldRef } = valueFrom ?? {};
  if (!fieldRef) return podTemplateHashValue ? hashes[podTemplateHashValue] : (value ?? "");
  const field = fieldOf(rollout, fieldRef.fieldPath);
  if (typeof field === "string") return field;
  if (typeof field === "number" || typeof field === "boolean") return String(field);
  const message = `argument ${name} is taken from ${fieldRef.fieldPath}, which holds no text or number`;
  throw new Blocked("InvalidAnalysis", message);
}

/** Kubernetes writes a key as `labels['a.b/c']`. */
function fieldOf(rollout: Manifest, fieldPath: string): unknown {
  const quoted = fieldPath.replaceAll(
    /\['([^']*)'\]/g,
    (_, key: string) => `[${JSON.stringify(key)}]`,
  );
  try {
    return fieldAt(rollout, parsePath(quoted));
  } catch {
    return undefined;
  }
}
