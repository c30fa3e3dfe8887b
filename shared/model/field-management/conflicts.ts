import { MAX_PROBLEMS } from "../admission/limits.ts";
import { membersOf, sizeOf } from "./field-set.ts";
import { formatSteps } from "./fields-v1.ts";
import type { Owner } from "./owners.ts";

export interface Conflict {
  /** Such as `.spec.replicas`. */
  field: string;
  /** Such as `"kubectl" with subresource "scale" using cluster.x-k8s.io/v1beta1`. */
  owner: string;
}

export interface Conflicts {
  /** The first few. */
  listed: Conflict[];
  count: number;
}

/** `owners` have only the fields in dispute. */
export function conflictsWith(owners: Owner[]): Conflicts {
  const listed: Conflict[] = [];
  for (const owner of owners) {
    for (const steps of membersOf(owner.fields)) {
      if (listed.length === MAX_PROBLEMS) break;
      listed.push({ field: formatSteps(steps), owner: describeOwner(owner) });
    }
  }
  return { listed, count: owners.reduce((sum, { fields }) => sum + sizeOf(fields), 0) };
}

/** In Kubernetes' words, which people search for and tools match. */
export function describeConflicts({ listed, count }: Conflicts): string {
  const [first] = listed;
  if (first && count === 1) {
    return `Apply failed with 1 conflict: conflict with ${first.owner}: ${first.field}`;
  }
  const lines = listed.flatMap(({ field, owner }, index) => [
    ...(owner === listed[index - 1]?.owner ? [] : [`conflicts with ${owner}:`]),
    `- ${field}`,
  ]);
  if (count > listed.length) lines.push(`and ${count - listed.length} more`);
  return `Apply failed with ${count} conflicts: ${lines.join("\n")}`;
}

function describeOwner({ manager, operation, apiVersion, subresource }: Owner): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : "";
  return JSON.stringify(manager) + through + (operation === "Update" ? ` using ${apiVersion}` : "");
}
