import type { Requirement } from "../../model/label-selector.ts";
import { isLabelWord, isQualifiedName } from "../../model/admission/metadata.ts";
import { badRequest, type StatusError } from "../status.ts";
import { quote } from "../../model/admission/wording.ts";

/** A comma inside parentheses separates values, not requirements. */
const TERM_OR_COMMA = /(?:\([^()]*\)|[^,])+|,/g;
const EXISTENCE = /^(!?)\s*([^\s!=<>(),]+)$/;
const COMPARISON = /^([^\s!=<>(),]+)\s*(==|!=|[=<>])\s*(\S*)$/;
const MEMBERSHIP = /^([^\s!=<>(),]+)\s+(in|notin)\s*\(([^()]*)\)$/;

const OPERATORS: Record<string, Requirement["operator"]> = {
  "=": "In",
  "==": "In",
  in: "In",
  "!=": "NotIn",
  notin: "NotIn",
  ">": "Gt",
  "<": "Lt",
};

/** Parses what `kubectl get -l` takes. An object must meet every requirement. */
export function parseLabelSelector(text: string): Requirement[] {
  if (text.trim() === "") return [];
  const terms = [""];
  for (const [piece] of text.matchAll(TERM_OR_COMMA)) {
    if (piece === ",") terms.push("");
    else terms[terms.length - 1] = piece.trim();
  }
  return terms.map((term) => checkRequirement(term, requirementOf(term)));
}

function requirementOf(term: string): Requirement {
  const [, not, label] = EXISTENCE.exec(term) ?? [];
  if (label) return { key: label, operator: not ? "DoesNotExist" : "Exists" };

  const [, key, sign = "", values = ""] = COMPARISON.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  const operator = OPERATORS[sign];
  if (!key || !operator) {
    throw refuse(term, "write key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)");
  }
  return { key, operator, values: values.split(",").map((value) => value.trim()) };
}

function checkRequirement(term: string, requirement: Requirement): Requirement {
  const { key, operator, values = [] } = requirement;
  if (!isQualifiedName(key)) throw refuse(term, `${quote(key)} cannot be a label's key`);
  const isNumeric = operator === "Gt" || operator === "Lt";
  const isValid = (value: string): boolean =>
    isNumeric ? /^\d{1,18}$/.test(value) : value === "" || isLabelWord(value);
  const wrong = values.find((value) => !isValid(value));
  if (wrong === undefined) return requirement;
  const why = isNumeric ? "is no whole number" : "cannot be a label's value";
  throw refuse(term, `${quote(wrong)} ${why}`);
}

function refuse(term: string, why: string): StatusError {
  return badRequest(`labelSelector is not valid at ${quote(term)}: ${why}`);
}
