/** One Azure resource in the answer to `POST /plan`. One that is ours and matches is not listed. */
export interface PreviewedResource {
  /** `leave` is for what is someone else's, or cannot be touched. */
  action: "create" | "change" | "delete" | "leave";
  /** As ARM writes it. */
  type: string;
  name: string;
  resourceGroup: string;
  id: string;
  /** For `create`: what would be sent. */
  body?: object;
  /** For `change`. An absent `from` is an addition, and an absent `to` a removal. */
  changes?: { field: string; from?: unknown; to?: unknown }[];
  /** For `leave`. */
  reason?: string;
  /** For `leave`: the network cannot become ready while this is so. */
  blocks?: true;
}

/** One object that Slipway would itself write, as it does for a Cluster's topology. */
export interface PreviewedObject {
  action: "create" | "change" | "delete";
  kind: string;
  namespace: string;
  name: string;
  /** For `create`: what would be stored. */
  body?: object;
  /** For `change`. An absent `from` is an addition, and an absent `to` a removal. */
  changes?: { field: string; from?: unknown; to?: unknown }[];
}

/** What a run would do for one object. */
export interface Preview {
  resources: PreviewedResource[];
  warnings: string[];
}

/** What applying a list of objects would do. */
export interface Plan {
  /** Each with the object that it is for, such as `AzureCluster default/demo`. */
  resources: (PreviewedResource & { object: string })[];
  warnings: string[];
  /** Each with the Cluster that it is for. Like `clusters`, only in a plan that reaches a class. */
  objects?: (PreviewedObject & { object: string })[];
  /** Every cluster from a class that the plan reaches, and whether any of its objects would change. */
  clusters?: { object: string; namespace: string; changed: boolean }[];
}

export function hasChanges({ resources, objects = [] }: Plan): boolean {
  return objects.length > 0 || resources.some(isWrite);
}

export function isWrite({ action }: Pick<PreviewedResource, "action">): boolean {
  return action !== "leave";
}
