import { versionOf, type Kind } from "../../model/kind.ts";
import { formatProblem } from "../../model/problem.ts";
import { identify } from "../../model/admission/identify.ts";
import { MAX_PROBLEMS } from "../../model/admission/limits.ts";
import { checkMetadata } from "../../model/admission/metadata.ts";
import { plainData } from "../../model/admission/plain-data.ts";
import { badRequest, invalid } from "../status.ts";
import type { Target } from "../target.ts";
import type { Command } from "./command.ts";

/** Finds in a command what an HTTP request has in its path. A refusal is a StatusError. */
export function targetOf(kinds: readonly Kind[], { action, object }: Command): Target {
  const { apiVersion, metadata: given } = object;
  const { kind, problems: kindProblems } = identify(kinds, object);
  if (kind?.secret) {
    throw badRequest(`a ${kind.kind} is not accepted on a queue, which others may read; use HTTP`);
  }
  if (!kind) throw badRequest(kindProblems.map(formatProblem).join(", "));

  // A three-way patch is made before admission, and needs valid metadata.
  // So does a delete: with its namespace misspelt, it would reach another object.
  const relevant = action === "apply" ? object : { metadata: given };
  const { data, problems: dataProblems } = plainData(relevant);
  const { metadata, problems: metadataProblems } = checkMetadata(data["metadata"], kind.namespaced);
  const problems = [...dataProblems, ...kindProblems, ...metadataProblems];
  if (!metadata || problems.length > 0)
    throw invalid(kind, given.name, problems.slice(0, MAX_PROBLEMS));

  const version = versionOf(apiVersion);
  return { kind, version, namespace: metadata.namespace ?? "", name: metadata.name };
}
