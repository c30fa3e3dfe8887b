import { ApiError } from "./http.ts";
import { type KubeObject, listAt, mapAt, textAt } from "./object.ts";
import type { Resource } from "./resources.ts";

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

type Filter = (object: KubeObject) => boolean;

/** What each kind can be selected by, besides its name and namespace. */
const FIELDS: Record<string, RegExp> = {
  Pod: /^(spec\.(nodeName|restartPolicy|serviceAccountName)|status\.(phase|podIP))$/,
  Node: /^spec\.unschedulable$/,
  Secret: /^type$/,
  Namespace: /^status\.phase$/,
  Event: /^(involvedObject\.\w+|reason|type)$/,
};

export function meetsAll(
  requirements: Requirement[],
  labels: Record<string, string> = {},
): boolean {
  return requirements.every(({ key, operator, values = [] }) => {
    const value = labels[key];
    if (operator === "Exists") return value !== undefined;
    if (operator === "DoesNotExist") return value === undefined;
    return (value !== undefined && values.includes(value)) === (operator === "In");
  });
}

/** Of a selector with `matchLabels` and `matchExpressions`. */
export function requirementsOf(selector: unknown): Requirement[] {
  const labels = Object.entries(mapAt(selector, "matchLabels"));
  return [
    ...labels.map(([key, value]) => ({ key, operator: "In", values: [String(value)] })),
    ...listAt<Requirement>(selector, "matchExpressions"),
  ];
}

export function labelFilter(selector: string): Filter {
  const terms = selector.split(/,(?![^(]*\))/).map((term) => term.trim());
  const requirements = terms.filter(Boolean).map(parseTerm);
  return ({ metadata }) => meetsAll(requirements, metadata.labels);
}

function parseTerm(term: string): Requirement {
  const [, not, only] = /^(!?)\s*([\w./-]+)$/.exec(term) ?? [];
  if (only) return { key: only, operator: not ? "DoesNotExist" : "Exists" };
  const [, key, operator, values = ""] =
    /^([\w./-]+)\s*(==?|!=)\s*([\w.-]*)$/.exec(term) ??
    /^([\w./-]+)\s+(in|notin)\s*\(([\w.,\s-]*)\)$/.exec(term) ??
    [];
  if (!key) throw new ApiError("BadRequest", `unable to parse requirement: ${term}`);
  const excludes = operator === "!=" || operator === "notin";
  return {
    key,
    operator: excludes ? "NotIn" : "In",
    values: values.split(",").map((each) => each.trim()),
  };
}

export function fieldFilter({ kind }: Resource, selector: string): Filter {
  const filters = selector
    .split(",")
    .filter(Boolean)
    .map((term): Filter => {
      const [, field = term, operator, value] = /^([\w.]+)(==?|!=)(.*)$/.exec(term) ?? [];
      if (!/^metadata\.name(space)?$/.test(field) && !FIELDS[kind]?.test(field)) {
        throw new ApiError("BadRequest", `field label not supported: ${field}`);
      }
      const absent = field === "spec.unschedulable" ? "false" : "";
      return (object) => ((textAt(object, field) || absent) === value) === (operator !== "!=");
    });
  return (object) => filters.every((filter) => filter(object));
}
