import { BuiltNetwork } from "../../azure/network/built.ts";
import { listedIn } from "../../model/annotations.ts";
import { isAsStored } from "../../model/json/json-values.ts";
import type { Findings } from "../../model/kind.ts";
import type { Metadata } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { OMIT_DEFAULTS } from "./annotations.ts";
import { immutabilityProblems } from "./immutability.ts";
import type { DefaultedSpec } from "./schema.ts";
import type { ResourceStatus } from "../../azure/reconcile/status/inventory.ts";
import { storedOnlyFields } from "./stored-only.ts";
import { addressProblems } from "./validation/addresses.ts";
import {
  asGuessWarning,
  defaultsAreGuesses,
  type RangeProblem,
} from "./validation/guessed-ranges.ts";
import { idFindings } from "./validation/ids.ts";
import { loadBalancerProblems } from "./validation/load-balancers.ts";
import { NETWORK } from "./validation/located.ts";
import { nameProblems } from "./validation/names.ts";
import { peeringProblems } from "./validation/peerings.ts";
import { securityRuleProblems } from "./validation/security-rules.ts";
import { subnetProblems } from "./validation/subnets.ts";
import { tagProblems } from "./validation/tags.ts";

export interface DefaultedCluster {
  metadata: Metadata;
  spec: DefaultedSpec;
  status?: { ready?: boolean; network?: { vnetOwned?: boolean; resources?: ResourceStatus[] } };
}

/** CAPZ's limit, which leaves room for the suffixes of the names made from this one. */
const CLUSTER_NAME = /^[a-z\d][a-z\d-]{0,42}[a-z\d]$/;

/** A 1 MiB object can hold 200,000 mistakes, and formatting them all would take seconds. */
const MAX_PROBLEMS_PER_CHECK = 500;

export function validateCluster(
  { metadata, spec }: DefaultedCluster,
  previous?: DefaultedCluster,
): Findings {
  const { name } = metadata;
  const built = new BuiltNetwork(previous?.status?.network?.resources);
  const wasReady = previous?.status?.network !== undefined && previous.status.ready === true;
  const progress = { built, wasReady, hasStatus: previous?.status !== undefined };
  // An unchanged spec is not checked again, so that its object can always be paused or orphaned.
  const isUnchanged = isAsStored(spec, previous?.spec);
  const ids = idFindings(spec, previous?.spec);
  const checks = [
    allNameProblems(name, spec),
    ids.problems,
    addressProblems(spec),
    subnetProblems(spec),
    securityRuleProblems({ metadata, spec }, previous?.spec),
    loadBalancerProblems(spec),
    peeringProblems(spec),
    tagProblems(spec),
    previous ? immutabilityProblems({ name, spec, previous: previous.spec, ...progress }) : [],
  ];
  const found = isUnchanged ? [] : checks.flatMap(firstProblems);
  const areGuesses = defaultsAreGuesses(name, spec, built);
  const isCertain = ({ involvesDefault }: RangeProblem): boolean =>
    !(involvesDefault && areGuesses);
  const certain = found.filter(isCertain).map(({ path, message }) => ({ path, message }));
  return {
    problems: [...omittedSubnetProblems(metadata, spec), ...certain],
    warnings: [
      ...found.filter((problem) => !isCertain(problem)).map(asGuessWarning),
      ...storedOnlyFields(spec),
      ...ids.warnings,
      ...(previous ? removedSubnets(spec, previous.spec) : []),
    ],
  };
}

function firstProblems(check: Iterable<Problem>): Problem[] {
  const problems: Problem[] = [];
  for (const problem of check) {
    problems.push(problem);
    if (problems.length === MAX_PROBLEMS_PER_CHECK) break;
  }
  return problems;
}

function allNameProblems(name: string, spec: DefaultedSpec): Problem[] {
  const problems = [...nameProblems(spec)];
  if (CLUSTER_NAME.test(name)) return problems;

  const ownName = {
    path: ["metadata", "name"],
    message:
      "must be 2 to 44 lowercase letters, digits or inner hyphens, because Azure names are made from it",
  };
  // The defaults that were made from a bad name are one mistake, not a dozen.
  const derivedPrefixes = [`"${name}"`, `"${name}-`, `"pip-${name}-`].map((start) =>
    start.slice(0, 90),
  );
  const isDerived = ({ message }: Problem): boolean =>
    derivedPrefixes.some((prefix) => message.startsWith(prefix));
  return [ownName, ...problems.filter((problem) => !isDerived(problem))];
}

function omittedSubnetProblems({ annotations }: Metadata, spec: DefaultedSpec): Problem[] {
  const names = new Set(spec.networkSpec.subnets.map(({ name }) => name.toLowerCase()));
  return listedIn(annotations?.[OMIT_DEFAULTS]).flatMap((item) => {
    const [subnet = "", field] = item.split("/");
    if (!field || names.has(subnet.toLowerCase())) return [];
    const message = `no subnet is named ${JSON.stringify(subnet)}; correct or remove that item`;
    return { path: ["metadata", "annotations", OMIT_DEFAULTS], message };
  });
}

/** Easy to do by accident, since a manifest that lists subnets must list them all. */
function removedSubnets(spec: DefaultedSpec, previous: DefaultedSpec): Problem[] {
  const names = new Set(spec.networkSpec.subnets.map(({ name }) => name.toLowerCase()));
  return previous.networkSpec.subnets
    .filter(({ name }) => !names.has(name.toLowerCase()))
    .map(({ name }) => ({
      path: [...NETWORK, "subnets"],
      message: `subnet "${name}" is no longer part of this cluster; to keep it, list it by name`,
    }));
}
