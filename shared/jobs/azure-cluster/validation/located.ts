import type { FieldPath } from "../../../model/problem.ts";
import { LOAD_BALANCERS } from "../defaults/load-balancers.ts";
import type {
  DefaultedBastion,
  DefaultedLoadBalancer,
  DefaultedPublicIP,
  DefaultedSpec,
  DefaultedSubnet,
} from "../schema.ts";

/** A part of the spec, and where it is. */
export interface Located<T> {
  value: T;
  path: FieldPath;
}

export const NETWORK = ["spec", "networkSpec"] as const;
export const VNET = [...NETWORK, "vnet"] as const;
export const BASTION = ["spec", "bastionSpec", "azureBastion"] as const;

export function itemsOf<T>(list: readonly T[] | undefined, path: FieldPath): Located<T>[] {
  return (list ?? []).map((value, index) => ({ value, path: [...path, index] }));
}

/** The field `key` of each part that has one. */
export function fieldOf<T, K extends keyof T & string>(
  parts: readonly Located<T>[],
  key: K,
): Located<NonNullable<T[K]>>[] {
  return parts.flatMap(({ value, path }) => {
    const field = value[key];
    return field === undefined || field === null ? [] : [{ value: field, path: [...path, key] }];
  });
}

/** The items of several lists, as one. */
export function flatten<T>(lists: readonly Located<readonly T[]>[]): Located<T>[] {
  return lists.flatMap(({ value, path }) => itemsOf(value, path));
}

/** Pairs each duplicate with the first part that has the same key, ignoring case. */
export function* repeats<T>(
  parts: readonly Located<T>[],
  keyOf: (value: T) => string,
): Iterable<[first: Located<T>, repeat: Located<T>]> {
  const seen = new Map<string, Located<T>>();
  for (const part of parts) {
    const key = keyOf(part.value).toLowerCase();
    const first = seen.get(key);
    if (first) yield [first, part];
    else seen.set(key, part);
  }
}

/** The bastion host, as a list of one or none. */
export function bastionsOf({ bastionSpec }: DefaultedSpec): Located<DefaultedBastion>[] {
  return bastionSpec ? [{ value: bastionSpec.azureBastion, path: BASTION }] : [];
}

/** Every subnet, including the bastion's. */
export function subnetsOf(spec: DefaultedSpec): Located<DefaultedSubnet>[] {
  const listed = itemsOf(spec.networkSpec.subnets, [...NETWORK, "subnets"]);
  return [...listed, ...fieldOf(bastionsOf(spec), "subnet")];
}

export function loadBalancersOf({ networkSpec }: DefaultedSpec): Located<DefaultedLoadBalancer>[] {
  return LOAD_BALANCERS.flatMap((field) => fieldOf([{ value: networkSpec, path: NETWORK }], field));
}

/** A gateway that several subnets share gives its address once. */
export function publicIPsOf(spec: DefaultedSpec): Located<DefaultedPublicIP>[] {
  const gateways = fieldOf(subnetsOf(spec), "natGateway");
  const shared = new Set([...repeats(gateways, ({ name }) => name)].map(([, repeat]) => repeat));
  return [
    ...fieldOf(flatten(fieldOf(loadBalancersOf(spec), "frontendIPs")), "publicIP"),
    ...fieldOf(
      gateways.filter((gateway) => !shared.has(gateway)),
      "ip",
    ),
    ...fieldOf(bastionsOf(spec), "publicIP"),
  ];
}
