import type { ResourceType } from "../types/resource-type.ts";
import { nameOf } from "../client/resource-id.ts";

/** The types that a job manages, in the order of their phases. Deletion takes them in reverse. */
export class TypeList {
  readonly phases: readonly string[];

  constructor(readonly all: readonly ResourceType[]) {
    this.phases = [...new Set(all.map(({ phase }) => phase))];
  }

  get(name: string): ResourceType {
    const type = this.all.find((candidate) => candidate.name === name);
    if (!type) throw new Error(`this release does not know the resource type ${name}`);
    return type;
  }

  /** Names a resource in a message, such as "public IP demo-api". */
  describe({ type, id }: { type: string; id: string }): string {
    return `${this.get(type).label} ${nameOf(id)}`;
  }

  sort<T extends { type: string }>(resources: T[]): T[] {
    const rank = ({ type }: T): number => this.all.indexOf(this.get(type));
    return resources.toSorted((a, b) => rank(a) - rank(b));
  }

  /** The child types that a parent shows in its own body, each with the path of that list. */
  listedIn(parent: string): { type: ResourceType; list: string }[] {
    return this.all.flatMap((type) =>
      type.child?.list && type.name.startsWith(`${parent}/`) ? { type, list: type.child.list } : [],
    );
  }
}
