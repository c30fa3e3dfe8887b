export const MAX_NAMED = 5;

/** Names the first few, and counts the rest. */
export function listNames(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** `networkInterfaces/vm-0-nic`. */
export function shortId(id: string): string {
  return id.split("/").slice(7).join("/");
}
