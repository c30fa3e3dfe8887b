import type { FilterNode } from "./azurite-internals.ts";
import azurite from "./azurite-modules.cjs";

/** Both ends are included, and an absent one is open. */
export interface PartitionRange {
  first?: string | undefined;
  last?: string | undefined;
}

const { default: parse } = azurite.queryParser();

/** Partitions outside this range cannot match the filter. Those inside it still may not. */
export function partitionRangeOf(filter: string | undefined): PartitionRange {
  try {
    return filter ? rangeOf(parse(filter)) : {};
  } catch {
    // Azurite parses it again, and refuses it in its own words.
    return {};
  }
}

export function overlap(a: PartitionRange, b: PartitionRange): PartitionRange {
  const given = (...keys: (string | undefined)[]): string[] =>
    keys.filter((key) => key !== undefined).sort();
  return { first: given(a.first, b.first).at(-1), last: given(a.last, b.last).at(0) };
}

function rangeOf({ name, left, right }: FilterNode): PartitionRange {
  if (!left || !right) return {};
  if (name === "and") return overlap(rangeOf(left), rangeOf(right));

  const key = right.name === "constant" ? right.value : undefined;
  if (left.identifier !== "PartitionKey" || typeof key !== "string") return {};
  return {
    first: ["eq", "ge", "gt"].includes(name) ? key : undefined,
    last: ["eq", "le", "lt"].includes(name) ? key : undefined,
  };
}
