import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { configMapKind } from "../../shared/model/core-kinds.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { labelOf } from "../apply/drafts.ts";
import type { Address, Client } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import type { SetOptions } from "./flags.ts";
import { EMPTY, formatInventory, keyOfId, parseInventory, type Inventory } from "./inventory.ts";

// The labels and annotations of Kubernetes' ApplySet, by which tools keep off each other's objects.
export const PART_OF = "applyset.kubernetes.io/part-of";
const ID = "applyset.kubernetes.io/id";
const TOOLING = "applyset.kubernetes.io/tooling";
const KINDS = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES = "applyset.kubernetes.io/additional-namespaces";

const TOOL = "slipway/";

/** A named set, as its ConfigMap records it. Each write is a compare-and-swap. */
export class ApplySet {
  /** The value of its members' label. */
  readonly id: string;
  inventory: Inventory = EMPTY;
  private readonly address: Address;
  private parent: StoredObject | undefined;

  private constructor(
    private readonly client: Client,
    readonly options: SetOptions,
  ) {
    const { name, namespace } = options;
    this.address = { kind: configMapKind, namespace, name };
    const hash = createHash("sha256").update(`${name}.${namespace}.ConfigMap.`).digest("base64url");
    this.id = `applyset-${hash}-v1`;
  }

  static async read(client: Client, options: SetOptions): Promise<ApplySet> {
    const set = new ApplySet(client, options);
    await set.load();
    return set;
  }

  /** Such as `ConfigMap default/fleet`. */
  get label(): string {
    return labelOf(this.address);
  }

  get resourceVersion(): string {
    return this.parent?.metadata.resourceVersion ?? "";
  }

  /** Throws if an apply of other files has begun since. The later of two applies is the one that prunes. */
  async requireUnchanged(): Promise<void> {
    const { members } = this.inventory;
    await this.load();
    if (!isDeepStrictEqual(this.inventory.members, members)) throw this.overtaken();
  }

  async save(inventory: Inventory): Promise<void> {
    if (this.parent && isDeepStrictEqual(inventory, this.inventory)) return;
    const body = this.manifestWith(inventory);
    try {
      const { object } = await (this.parent
        ? this.client.patch(this.address, body)
        : this.client.create(this.address, body));
      this.parent = object;
      this.inventory = inventory;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.code === 409) throw this.overtaken();
      throw new CliError(`cannot record the set in ${this.label}: ${error.message}`);
    }
  }

  private async load(): Promise<void> {
    this.parent = await this.client.find(this.address);
    this.inventory = this.parent ? this.inventoryIn(this.parent) : EMPTY;
  }

  private inventoryIn({ metadata, data }: StoredObject): Inventory {
    const tooling = metadata.annotations?.[TOOLING];
    if (!tooling?.startsWith(TOOL) || metadata.labels?.[ID] !== this.id) {
      const what = tooling?.startsWith(TOOL) === false ? `a set of ${tooling}` : "no set's record";
      throw new CliError(`${this.label} exists, and is ${what}; give --applyset another name`);
    }
    const inventory = parseInventory(data);
    if (inventory) return inventory;
    throw new CliError(
      `${this.label} was edited, or written by a later Slipway; delete it to start the set afresh, which deletes nothing else`,
    );
  }

  private manifestWith(inventory: Inventory): object {
    const { name, namespace } = this.options;
    const keys = [...inventory.members, ...inventory.leaving].map(keyOfId);
    const annotations = {
      [TOOLING]: `${TOOL}v1`,
      [KINDS]: listOf(keys.map(({ kind, group }) => (group ? `${kind}.${group}` : kind))),
      [NAMESPACES]: listOf(keys.map((key) => key.namespace).filter((each) => each !== namespace)),
    };
    const { uid, resourceVersion } = this.parent?.metadata ?? {};
    return {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, namespace, uid, resourceVersion, labels: { [ID]: this.id }, annotations },
      data: formatInventory(inventory),
    };
  }

  private overtaken(): CliError {
    return new CliError(
      `another apply of the set "${this.options.name}" has begun, so this one stops; apply the latest files again when it is over`,
    );
  }
}

function listOf(items: string[]): string {
  return [...new Set(items.filter(Boolean))].toSorted().join(",");
}
