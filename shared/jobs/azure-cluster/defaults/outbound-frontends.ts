import { isDeepStrictEqual } from "node:util";
import { sameName } from "../../../azure/network/names.ts";
import type {
  DefaultedFrontend,
  DefaultedLoadBalancer,
  Frontend,
  LoadBalancer,
} from "../schema/load-balancer.ts";
import { nameSeries, type Series } from "./numbering.ts";

/** The default names of a frontend and of its public IP, before any number is added. */
interface Prefixes {
  frontend: string;
  ip: string;
}

const NUMBER = /-\d+$/;

/** Ways to match a listed frontend to a stored one, the most reliable first. */
const MATCHERS: ((listed: Frontend, stored: DefaultedFrontend) => boolean)[] = [
  (listed, stored) => sameName(stored.name, listed.name),
  ({ publicIP }, stored) => !!publicIP?.name && sameName(publicIP.name, stored.publicIP?.name),
  ({ publicIP }, stored) => !!publicIP?.dnsName && publicIP.dnsName === stored.publicIP?.dnsName,
  ({ name, publicIP }) => !name && !publicIP?.name,
  ({ publicIP }) => !publicIP?.name,
];

/**
 * CAPZ numbers frontends only when there are several, so its names change with their count. Here
 * only new frontends are named that way: others may have allow-listed an address that exists.
 */
export function defaultOutboundFrontends(
  lb: LoadBalancer & { name: string },
  previous: DefaultedLoadBalancer | undefined,
  ipPrefix: string,
): Pick<DefaultedLoadBalancer, "frontendIPs" | "frontendIPsCount"> {
  const prefixes = { frontend: `${lb.name}-frontEnd`, ip: ipPrefix };
  const oldPrefixes = { ...prefixes, frontend: `${previous?.name ?? lb.name}-frontEnd` };
  const renamed = <T extends Frontend>(frontend: T): T =>
    isGenerated(frontend, oldPrefixes)
      ? { ...frontend, name: prefixes.frontend + frontend.name?.slice(oldPrefixes.frontend.length) }
      : frontend;
  const given = (lb.frontendIPs ?? []).map(renamed);
  const stored = (previous?.frontendIPs ?? []).map(renamed);

  // A patch of the list arrives with the stored count, and one of the count with the stored list.
  const isCountStale = given.length > 0 && lb.frontendIPsCount === previous?.frontendIPsCount;
  const followsList = isCountStale && given.length !== stored.length;
  const count = followsList ? given.length : (lb.frontendIPsCount ?? Math.max(given.length, 1));
  const listed = given.every((frontend) => isGenerated(frontend, prefixes))
    ? Array.from({ length: count }, (_, index) => given[index] ?? {})
    : given;

  const frontendIPs = withNewNames(withStoredNames(listed, stored), stored, prefixes);
  return { frontendIPsCount: count, frontendIPs };
}

function isGenerated(frontend: Frontend, prefixes: Prefixes): boolean {
  const { name = "", publicIP } = frontend;
  const ipName = publicIP?.name ?? "";
  return (
    name.replace(NUMBER, "") === prefixes.frontend &&
    ipName.replace(NUMBER, "") === prefixes.ip &&
    isDeepStrictEqual(frontend, { name, publicIP: { name: ipName } })
  );
}

function withStoredNames(listed: Frontend[], stored: DefaultedFrontend[]): Frontend[] {
  const unmatched = new Set(stored);
  const matches = new Map<number, DefaultedFrontend>();
  for (const isMatch of MATCHERS) {
    for (const [index, frontend] of listed.entries()) {
      const match = [...unmatched].find((each) => isMatch(frontend, each));
      if (!match || matches.has(index)) continue;
      matches.set(index, match);
      unmatched.delete(match);
    }
  }
  return listed.map((frontend, index) => {
    const match = matches.get(index);
    const publicIP = {
      ...frontend.publicIP,
      name: frontend.publicIP?.name ?? match?.publicIP?.name,
    };
    return { ...frontend, name: frontend.name ?? match?.name, publicIP };
  });
}

function withNewNames(
  frontends: Frontend[],
  stored: DefaultedFrontend[],
  prefixes: Prefixes,
): DefaultedFrontend[] {
  const known = [...frontends, ...stored];
  const series = (prefix: string, nameOf: (frontend: Frontend) => string | undefined): Series =>
    frontends.length > 1 ? nameSeries(prefix, known.map(nameOf)) : () => prefix;
  const nextName = series(prefixes.frontend, ({ name }) => name);
  const nextIpName = series(prefixes.ip, ({ publicIP }) => publicIP?.name);
  return frontends.map((frontend, index) => ({
    ...frontend,
    name: frontend.name ?? nextName(index + 1),
    publicIP: { ...frontend.publicIP, name: frontend.publicIP?.name ?? nextIpName(index + 1) },
  }));
}
