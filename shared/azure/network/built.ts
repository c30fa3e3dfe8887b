import type { ResourceType } from "../types/resource-type.ts";
import type { ResourceStatus } from "../reconcile/status/inventory.ts";

/** The resources that an object's status lists as existing or being created. Admission uses this. */
export class BuiltNetwork {
  /** Whether anything has been made or adopted, even by a creation that then failed. */
  readonly hasBegun: boolean;
  private readonly existing = new Map<string, ResourceStatus>();

  constructor(resources: readonly ResourceStatus[] = []) {
    this.hasBegun = resources.some(
      ({ ownership, creation }) => ownership === "Owned" && creation !== "NotStarted",
    );
    for (const resource of resources) {
      if (!resource.creation) this.existing.set(keyOf(resource.type, resource.name), resource);
    }
  }

  find(type: ResourceType, name: string | undefined): ResourceStatus | undefined {
    return name === undefined ? undefined : this.existing.get(keyOf(type.name, name));
  }

  has(type: ResourceType, name: string | undefined): boolean {
    return this.find(type, name) !== undefined;
  }

  hasAny({ name }: ResourceType): boolean {
    return [...this.existing.values()].some(({ type }) => type === name);
  }
}

function keyOf(type: string, name: string): string {
  return `${type}/${name}`.toLowerCase();
}
