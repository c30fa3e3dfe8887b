import { isDeepStrictEqual } from "node:util";
import { parseAddress, parseCidr } from "../../../model/cidr.ts";
import { sameName } from "../../../azure/network/names.ts";
import type { Metadata } from "../../../model/object.ts";
import { formatPath, type Problem } from "../../../model/problem.ts";
import { defaultSecurityRules, isForInboundTcp } from "../default-rules.ts";
import { DEFAULT_API_PORT } from "../owner.ts";
import type { DefaultedRule, DefaultedSpec } from "../schema.ts";
import { MAX_RULES } from "../schema/security-group.ts";
import { holdsControlPlane } from "../schema/subnet.ts";
import { hostBitsMessage } from "./addresses.ts";
import { fieldOf, flatten, type Located, repeats, subnetsOf } from "./located.ts";
import { duplicateNames } from "./names.ts";

type Rule = Located<DefaultedRule>;

/** The rules of every subnet that names one security group. */
interface Group {
  name: string;
  rules: Rule[];
  guardsControlPlane: boolean;
}

const SERVICE_TAG = /^[A-Za-z][\w.-]{0,127}$/;
const PORTS = /^(0|[1-9]\d{0,4})(?:-(0|[1-9]\d{0,4}))?$/;

export function* securityRuleProblems(
  { metadata, spec }: { metadata: Metadata; spec: DefaultedSpec },
  previous: DefaultedSpec | undefined,
): Iterable<Problem> {
  // The API port is the Cluster's, which admission cannot see.
  const apiPort = spec.controlPlaneEndpoint?.port ?? DEFAULT_API_PORT;
  const stored = previous && groupsOf(previous);
  for (const [key, group] of groupsOf(spec)) {
    for (const rule of group.rules) yield* ruleProblems(rule);
    const declared = group.rules.map(({ value }) => value);
    // The first release checked less, and rules that it stored must not block other edits.
    const isAsStored = isDeepStrictEqual(
      declared,
      stored?.get(key)?.rules.map(({ value }) => value),
    );
    const getsDefaults = group.guardsControlPlane && !isAsStored;
    const { annotations } = metadata;
    yield* conflicts(
      group,
      getsDefaults ? defaultSecurityRules(declared, { apiPort, annotations }) : [],
    );
    if (getsDefaults) yield* reservedNameProblems(group.rules);
  }
}

function groupsOf(spec: DefaultedSpec): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const subnet of subnetsOf(spec)) {
    const { securityGroup } = subnet.value;
    if (!securityGroup) continue;
    const { name } = securityGroup;
    const group = groups.get(name.toLowerCase()) ?? { name, rules: [], guardsControlPlane: false };
    group.rules.push(...flatten(fieldOf(fieldOf([subnet], "securityGroup"), "securityRules")));
    group.guardsControlPlane ||= spec.controlPlaneEnabled && holdsControlPlane(subnet.value);
    groups.set(name.toLowerCase(), group);
  }
  return groups;
}

function* conflicts({ name, rules }: Group, defaults: DefaultedRule[]): Iterable<Problem> {
  // Subnets that share a group may each spell out the same rule.
  const copies = new Set(
    [...repeats(rules, (rule) => rule.name)]
      .filter(
        ([first, repeat]) =>
          !inSameList(first, repeat) && isDeepStrictEqual(first.value, repeat.value),
      )
      .map(([, repeat]) => repeat),
  );
  const distinct = rules.filter((rule) => !copies.has(rule));
  yield* duplicateNames(distinct);

  for (const [first, { value, path }] of repeats(
    distinct,
    (rule) => `${rule.direction} ${rule.priority}`,
  )) {
    yield {
      path: [...path, "priority"],
      message: `${value.priority} is already the priority of ${value.direction} rule "${first.value.name}" in security group "${name}"; choose another`,
    };
  }

  const excess = distinct[MAX_RULES - defaults.length];
  if (excess) {
    const names = defaults.map((rule) => rule.name).join(" and ");
    const count = `${distinct.length + defaults.length} rules${names && `, with the default ${names}`}`;
    const message = `security group "${name}" would have ${count}; Azure allows ${MAX_RULES}`;
    yield { path: excess.path, message };
  }
}

function inSameList(a: Rule, b: Rule): boolean {
  return formatPath(a.path.slice(0, -1)) === formatPath(b.path.slice(0, -1));
}

/** The plan adds allow_ssh and allow_apiserver, each unless an inbound TCP rule has exactly its port. */
function* reservedNameProblems(rules: readonly Rule[]): Iterable<Problem> {
  const coversSsh = rules.some(
    ({ value }) => isForInboundTcp(value) && value.destinationPorts === "22",
  );
  for (const { value, path } of rules) {
    const { name, destinationPorts = "" } = value;
    const clash = (port: string): Problem => ({
      path: [...path, "name"],
      message: `"${name}" is the name of the rule that Slipway adds for ${port}; rename this rule, or make it an inbound TCP rule with that port as its destinationPorts to replace Slipway's`,
    });
    if (sameName(name, "allow_ssh") && !coversSsh) yield clash("port 22");
    if (
      sameName(name, "allow_apiserver") &&
      !(isForInboundTcp(value) && /^\d+$/.test(destinationPorts))
    )
      yield clash("the API server's port");
  }
}

function* ruleProblems({ value: rule, path }: Rule): Iterable<Problem> {
  const messages = {
    priority: priorityProblem(rule.priority),
    description:
      (rule.description ?? "").length > 140
        ? "is longer than Azure's 140 characters; shorten it"
        : undefined,
    source: sourceProblem(rule),
    sourcePorts: portsProblem(rule.sourcePorts),
    destination: prefixProblem(rule.destination),
    destinationPorts: portsProblem(rule.destinationPorts),
  };
  for (const [field, message] of Object.entries(messages)) {
    if (message) yield { path: [...path, field], message };
  }
  for (const [index, source] of (rule.sources ?? []).entries()) {
    const message = addressProblem(
      source,
      "an address or a CIDR block; Azure takes * and service tags in source only",
    );
    if (message) yield { path: [...path, "sources", index], message };
  }
}

function priorityProblem(priority: number): string | undefined {
  if (priority >= 100 && priority <= 4096) return undefined;
  return `${priority} is out of range; use a priority from 100 to 4096`;
}

function sourceProblem({ source, sources }: DefaultedRule): string | undefined {
  if (source && sources) return "cannot be set beside sources; keep one of the two";
  if (source) return prefixProblem(source);
  return sources
    ? undefined
    : 'is required; set it to a CIDR block, a service tag or "*", or list sources';
}

function portsProblem(ports: string | undefined): string | undefined {
  if (!ports) return 'is required; set it to a port, a range such as 80-90, or "*"';
  if (ports === "*") return undefined;
  const [, from, to = from] = PORTS.exec(ports) ?? [];
  if (Number(from) <= Number(to) && Number(to) <= 65_535) return undefined;
  return `${JSON.stringify(ports)} is not a port up to 65535, a rising range such as 80-90, or "*"; several ports need a rule each`;
}

function prefixProblem(prefix: string): string | undefined {
  if (prefix === "*" || SERVICE_TAG.test(prefix)) return undefined;
  return addressProblem(
    prefix,
    'an address, a CIDR block, a service tag such as VirtualNetwork, or "*"',
  );
}

function addressProblem(text: string, expected: string): string | undefined {
  const cidr = text.includes("/") ? parseCidr(text) : parseAddress(text);
  if (!cidr) return `${JSON.stringify(text)} is not ${expected}`;
  return cidr.hostBitsSet ? hostBitsMessage(text, cidr) : undefined;
}
