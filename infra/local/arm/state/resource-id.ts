/** The parts of `/subscriptions/S/resourceGroups/G/providers/NAMESPACE/TYPE/NAME[/TYPE/NAME]…`. */
export interface ResourceId {
  subscription: string;
  group: string;
  /** With its namespace and parents, as in `Microsoft.Network/virtualNetworks/subnets`. */
  type: string;
}

const RESOURCE_ID =
  /^\/subscriptions\/([^/]+)\/resourceGroups\/([^/]+)\/providers\/([^/]+)((?:\/[^/]+\/[^/]+)+)$/i;

export function parseResourceId(id: string): ResourceId | undefined {
  const [, subscription, group, namespace, rest] = RESOURCE_ID.exec(id) ?? [];
  if (!subscription || !group || !namespace || !rest) return undefined;
  const types = rest.split("/").filter((_, index) => index % 2 === 1);
  return { subscription, group, type: [namespace, ...types].join("/") };
}

/** ARM compares ids, names and types without regard to case. */
export function same(one: string | undefined, other: string | undefined): boolean {
  return one?.toLowerCase() === other?.toLowerCase();
}

export function subscriptionOf(id: string): string {
  return id.split("/", 3)[2] ?? "";
}

export function groupIdOf(id: string): string {
  return id.split("/", 5).join("/");
}

/** The id of a child's top-level resource. A top-level id is returned as it is. */
export function rootIdOf(id: string): string {
  return id.split("/", 9).join("/");
}

export function lastSegment(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** An id as the network provider writes some of them: names in upper case, types as they were. */
export function withUpperCaseNames(id: string): string {
  const isName = (index: number): boolean => index === 4 || (index >= 8 && index % 2 === 0);
  return id
    .split("/")
    .map((segment, index) => (isName(index) ? segment.toUpperCase() : segment))
    .join("/");
}

/** Whether an id is this scope, or below it. */
export function isWithin(id: string, scope: string): boolean {
  return `${id}/`.toLowerCase().startsWith(`${scope}/`.toLowerCase());
}
