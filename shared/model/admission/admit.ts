import { annotationProblems, DELETION_POLICY, isProtected } from "../annotations.ts";
import { apiVersionOf, converted, schemaIn, versionOf, type Findings, type Kind } from "../kind.ts";
import { withImportMarks } from "../import/marks.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import type { Manifest, StoredObject } from "../object.ts";
import type { Problem } from "../problem.ts";
import { fieldProblems } from "./field-problems.ts";
import { identify } from "./identify.ts";
import { MAX_DEPTH, MAX_PROBLEMS, nestsTooDeeply } from "./limits.ts";
import { checkMetadata } from "./metadata.ts";
import { mixedVersionProblems } from "./mixed-versions.ts";
import { plainData } from "./plain-data.ts";
import { withoutRepairEffects, withoutSubstitutedDefaults, type Repair } from "./repairs.ts";
import { checkShape } from "./shape.ts";
import { suppliedStatus } from "./supplied-status.ts";
import { typeOf } from "./wording.ts";

export type Admitted =
  | { ok: true; kind: Kind; object: Manifest; warnings: Problem[] }
  | { ok: false; problems: Problem[] };

/**
 * Checks a document against the table of kinds, and returns either the defaulted object or
 * everything that is wrong with it. The object has no server-set metadata, and no status but
 * its kind's `suppliedStatus`. `stored` is the object that it would replace, in whichever version.
 */
export function admit(kinds: readonly Kind[], input: unknown, stored?: StoredObject): Admitted {
  if (!isJsonObject(input)) {
    const message = `must be a map with apiVersion, kind and metadata, not ${typeOf(input)}`;
    return refuse([{ path: [], message }]);
  }
  if (nestsTooDeeply(input)) {
    return refuse([{ path: [], message: `is nested more than ${MAX_DEPTH} levels deep` }]);
  }

  const { data, problems: dataProblems } = plainData(input);
  const { apiVersion, kind: _kind, metadata: givenMetadata, status: _status, ...content } = data;
  const { kind, problems: kindProblems } = identify(kinds, data);
  const { metadata, problems: metadataProblems } = checkMetadata(
    givenMetadata,
    kind?.namespaced ?? true,
  );
  const version = typeof apiVersion === "string" ? versionOf(apiVersion) : "";
  const shape = kind && checkShape(schemaIn(kind, version), content, kind.secret);
  const problems = [dataProblems, kindProblems, metadataProblems, shape?.problems ?? []].flat();
  if (!kind || !metadata || !isJsonObject(shape?.value)) return refuse(problems);

  const served = kind.versions.includes(version) ? version : undefined;
  const previous = stored && converted(kind, stored, apiVersionOf(kind, served));
  const marked = withImportMarks(metadata, previous);
  const head = { apiVersion: String(apiVersion), kind: kind.kind, metadata: marked.metadata };
  const given = { ...head, ...shape.value };
  const { object, warnings, problems: broken } = applyRules(kind, given, previous, shape.repairs);
  if (problems.length > 0 || broken.length > 0) return refuse([...problems, ...broken]);
  const faults = fieldProblems(kind, object, stored);
  const cause = faults.length > 0 ? mixedVersionProblems(kind, object, stored) : [];
  return {
    ok: true,
    kind,
    object: { ...object, ...suppliedStatus(kind, object, data) },
    warnings: [...cause, ...faults, ...marked.warnings, ...warnings],
  };
}

function applyRules(
  kind: Kind,
  given: Manifest,
  previous: StoredObject | undefined,
  repairs: readonly Repair[],
): Findings & { object: Manifest } {
  const object = kind.defaults?.(given, previous) ?? given;
  const { problems = [], warnings = [] } = kind.validate?.(object, previous) ?? {};
  const unaffected = [
    ...annotationProblems(object, annotationsOf(kind, previous)),
    ...lateProtectionProblems(object, previous),
    ...withoutRepairEffects(problems, repairs),
  ];
  return {
    object,
    warnings: [...clusterApiFinalizerWarnings(object), ...warnings],
    problems: withoutSubstitutedDefaults(unaffected, repairs, { given, defaulted: object }),
  };
}

/** Objects exported from a management cluster have these finalizers, which would block deletion. */
function clusterApiFinalizerWarnings({ metadata: { finalizers = [] } }: Manifest): Problem[] {
  return finalizers.flatMap((finalizer, index) => {
    if (!/\.cluster\.x-k8s\.io(\/|$)/.test(finalizer)) return [];
    const message = `${finalizer} is Cluster API's, and nothing here removes it, so a deletion would never end; remove it`;
    return { path: ["metadata", "finalizers", index], message };
  });
}

/** Any kind can be protected. Any kind can inherit "orphan" from an owner, and must stay editable. */
function annotationsOf({ annotations }: Kind, previous?: StoredObject): Kind["annotations"] {
  const inherited = previous?.metadata.annotations?.[DELETION_POLICY];
  const policies = new Set(["delete", "protect", inherited ?? "delete"]);
  return { [DELETION_POLICY]: [...policies], ...annotations };
}

/** During a deletion "protect" stops nothing, and replacing "orphan" would delete the Azure resources. */
function lateProtectionProblems(object: Manifest, previous?: StoredObject): Problem[] {
  if (!previous?.metadata.deletionTimestamp || !isProtected(object)) return [];
  const message = `"protect" cannot stop a deletion that has already begun; "orphan" keeps what is left in Azure`;
  return [{ path: ["metadata", "annotations", DELETION_POLICY], message }];
}

function refuse(problems: Problem[]): Admitted {
  if (problems.length <= MAX_PROBLEMS) return { ok: false, problems };
  const shown = problems.slice(0, MAX_PROBLEMS - 1);
  const rest = { path: [], message: `and ${problems.length - shown.length} more problems` };
  return { ok: false, problems: [...shown, rest] };
}
