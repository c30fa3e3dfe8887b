export function groupId(subscription: string, group: string): string {
  return `/subscriptions/${subscription}/resourceGroups/${group}`;
}

/** The id of the group that a resource is in, or is. */
export function groupIdOf(id: string): string {
  return id.split("/").slice(0, 5).join("/");
}

export function groupNameOf(id: string): string {
  return id.split("/")[4] ?? "";
}

export function nameOf(id: string): string {
  return id.slice(id.lastIndexOf("/") + 1);
}

/** The id of the top-level resource that an id lies within. */
export function topLevelIdOf(id: string): string {
  return id.split("/").slice(0, 9).join("/");
}

/** Azure ignores case in ids, and changes it in its replies. */
export function sameId(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
