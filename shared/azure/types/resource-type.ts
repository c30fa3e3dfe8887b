import type { ArmBody } from "../client/arm.ts";
import type { Difference } from "../reconcile/diff/difference.ts";

/** The version that @azure/arm-network is generated from. */
export const NETWORK_API = "2026-05-01";

/** All that sets one kind of Azure resource apart. Paths are dotted, from the top of the body. */
export interface ResourceType {
  /** As ARM writes it. */
  name: string;
  /** As people say it. */
  label: string;
  apiVersion: string;
  phase: string;
  /** Most networks have none, so a run passes over its phase unless this one does. */
  optional?: boolean;
  /** PATCH, for a type with no ETag, so that an update can never bring a deleted one back. */
  updateWith?: "PATCH";
  /**
   * Unless a child has tags, its parent's decide whose it is. `list` is where the parent shows it,
   * if it does. With `batches`, one write of the parent can carry many children.
   */
  child?: { list?: string; hasTags?: boolean; batches?: boolean };
  /** It is part of each of its prerequisites: a write to it is one to them, and theirs affect it. */
  joins?: boolean;
  /** Lists under `properties` that others add to as well, each with the field that names an entry. */
  lists?: Record<string, string>;
  /** Properties that others may set when we do not, each with the field that tells whose it is. */
  settings?: Record<string, string>;
  /** Properties that are on or off, and that others may set when we do not, each with its default. */
  switches?: Record<string, boolean>;
  /** What only a replacement could change. */
  fixed?: string[];
  /** What others depend on, and so is not changed while a resource is being adopted. */
  addresses?: string[];
  /** Someone else's is used if it exists at all. Otherwise it must already hold what we need. */
  usedAsFound?: boolean;
  /** Where someone else's must be as we need it, if not everywhere. */
  essential?: string[];
  /** Other clusters may use it while one owns it. */
  shareable?: boolean;
  /** Only one resource at a time can refer to it. */
  exclusive?: boolean;
  /** Adjusts what we want to what is there, before the two are compared. */
  tailor?(desired: ArmBody, actual: ArmBody): ArmBody;
  /** Whether an entry that we added, and no longer want, must stay because others use it. */
  isOccupied?(list: string, entry: ArmBody): boolean;
  /** The ids of the resources that deleting it would destroy. */
  contents?(actual: ArmBody): string[];
  /** The collections under it that list such contents, where its body does not. */
  listings?: { paths: string[]; isBuiltIn(id: string): boolean };
  /** The ids of the resources that Azure makes and deletes along with it. */
  companions?(actual: ArmBody): string[];
  /** What has put it beyond repair, for a type that loses nothing by being made again. */
  ruin?(actual: ArmBody): Difference | undefined;
  /** What is wrong with it that is for a person to put right. */
  caveat?(actual: ArmBody): Caveat | undefined;
  /** The ids of the resources that keep Azure from deleting it. */
  users?(actual: ArmBody): string[];
  /** What is worth showing or passing on. */
  facts?(actual: ArmBody): Facts;
}

export interface Caveat {
  reason: string;
  /** Follows the resource's name. */
  message: string;
}

export interface Facts {
  address?: string | undefined;
  dnsName?: string | undefined;
}
