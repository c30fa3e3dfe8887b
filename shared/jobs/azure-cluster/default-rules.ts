import { sameName } from "../../azure/network/names.ts";
import { listedIn } from "../../model/annotations.ts";
import { OMIT_DEFAULTS } from "./annotations.ts";
import type { DefaultedRule } from "./schema.ts";

/**
 * The rules that the control plane's security group gets beside those that it declares. Each is
 * left out if the user has a rule in its place, or has opted out of it.
 */
export function defaultSecurityRules(
  declared: readonly DefaultedRule[],
  { apiPort, annotations }: { apiPort: number; annotations: Record<string, string> | undefined },
): DefaultedRule[] {
  const omitted = listedIn(annotations?.[OMIT_DEFAULTS]);
  const inbound = declared.filter(({ direction }) => direction === "Inbound");
  const taken = new Set(inbound.map(({ priority }) => priority));
  const anywhere = { source: "*", sourcePorts: "*", destination: "*" };
  const allow = { protocol: "Tcp", direction: "Inbound", action: "Allow" } as const;
  const defaults = [
    { name: "allow_ssh", description: "Allow SSH", priority: 2200, port: 22 },
    { name: "allow_apiserver", description: "Allow K8s API Server", priority: 2201, port: apiPort },
  ];
  // A rule that awaits acceptance as a correction must not take a live rule's priority.
  const ordered = sharesPort(declared, "22") ? defaults.toReversed() : defaults;
  const rules = ordered.flatMap(({ name, description, priority, port }) => {
    const destinationPorts = String(port);
    const displaces = (rule: DefaultedRule): boolean =>
      sameName(name, rule.name) ||
      (isForInboundTcp(rule) && rule.destinationPorts === destinationPorts);
    if (omitted.includes(name) || declared.some(displaces)) return [];

    let free = priority;
    while (taken.has(free)) free += 1;
    taken.add(free);
    return { name, description, ...allow, ...anywhere, priority: free, destinationPorts };
  });
  return rules.toSorted((a, b) => a.priority - b.priority);
}

/** In CAPZ and in the first release, any rule for the same port displaces a default. */
export function sharesPort(declared: readonly DefaultedRule[], port: string | undefined): boolean {
  return declared.some(({ destinationPorts }) => destinationPorts === port);
}

export function isForInboundTcp({ direction, protocol }: DefaultedRule): boolean {
  return direction === "Inbound" && (protocol === "Tcp" || protocol === "*");
}
