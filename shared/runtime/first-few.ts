/** The first items of a list, followed by "and N more" if any are left out. */
export function firstFew(items: string[], limit: number, hint = ""): string[] {
  const more = items.length - limit;
  return more > 0 ? [...items.slice(0, limit), `and ${more} more${hint}`] : items;
}
