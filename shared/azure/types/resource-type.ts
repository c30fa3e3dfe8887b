import type { ArmFault } from "../client/arm-error.ts";
import type { ArmBody } from "../client/arm.ts";
import type { Comparison } from "../reconcile/diff/compare.ts";
import type { Difference } from "../reconcile/diff/difference.ts";

/** The rules for one type of Azure resource. Paths are dotted, and pass through lists. */
export interface ResourceType {
  /** As ARM writes it. */
  name: string;
  /** For messages, such as "public IP". */
  label: string;
  apiVersion: string;
  /** The phase that creates, updates and deletes resources of this type. */
  phase: string;
  /** Most objects have no such resource. A run skips the phase when its object has none. */
  optional?: boolean;
  /** An update sends only what changed, and so can never recreate a deleted resource. Default: PUT. */
  updateWith?: "PATCH";
  /**
   * A child resource belongs to the owner of its parent, unless it `hasTags`. `list` is the path
   * where the parent's body shows it. With `batches`, one write of the parent can carry many children.
   */
  child?: {
    list?: string;
    hasTags?: boolean;
    batches?: boolean;
    /** The child's own body, if the parent's list shows it in another shape. */
    fromList?(item: ArmBody, parentId: string): ArmBody;
    /** The create of its parent may carry it. */
    createdWithParent?: boolean;
  };
  /** It links its prerequisites: writing it keeps them busy, and changing them affects it. */
  joins?: boolean;
  /** Query parameters for reading and for deleting a resource. */
  query?: { read?: Record<string, string>; delete?: Record<string, string> };
  /** Azure creates it along with a resource that depends on it, so it is only claimed and deleted. */
  implicit?: boolean;
  /** One that has existed is reported if it goes, and never made again. */
  createdOnce?: boolean;
  /** Deleting its parent deletes it, so the object's deletion sends no DELETE for it. */
  goesWithParent?: boolean;
  /** It gets a DELETE of its own, which ends before its resource group is deleted. */
  deletedBeforeGroup?: boolean;
  /** When an edit adds one and removes another, the new one is created first. */
  createdBeforeRemoval?: boolean;
  /** How long creates take in recordings of Azure, if longer than Retry-After. It times a read. */
  createTime?: number;
  /** For a type whose writes take minutes. */
  slow?: SlowWrites;

  /** How Azure respells what it was sent. Default: values must match exactly. */
  comparison?: Comparison;
  /** Paths whose values are never shown or stored. The key of a list's entries cannot be one. */
  secret?: string[];
  /** Paths that Azure never returns. They are secret, sent with every write, and never compared. */
  writeOnly?: string[];
  /** Lists under `properties` that others add to as well, each with the key of its entries. */
  lists?: Record<string, string>;
  /** Properties that others may set when the plan does not, each with its identifying field. */
  settings?: Record<string, string>;
  /** Booleans that others may set when the plan does not, each with its default. */
  switches?: Record<string, boolean>;
  /** Paths that cannot change without replacing the resource. Differences there are only reported. */
  fixed?: string[];
  /** Paths that others depend on, so adopting a resource does not change them. */
  addresses?: string[];
  /** Names further parts of a desired body, which `adjustDesired` removes once they are unwanted. */
  moreParts?(desired: ArmBody): string[];
  /** Adjusts the desired body to the existing resource and to the parts that we added to it. */
  adjustDesired?(desired: ArmBody, actual: ArmBody, applied: readonly string[]): ArmBody;
  /** What to send for a merged body. It may make only the first step of the change. */
  toRequest?(next: ArmBody, actual: ArmBody): ArmBody;
  /** Throws Blocked if a write must not be sent now. */
  checkWrite?(write: PendingWrite): void;
  /** Whether a list entry that we added, and no longer want, must stay because others use it. */
  isOccupied?(list: string, entry: ArmBody): boolean;
  /** The difference that only recreating the resource can repair. For types that hold no data. */
  needsReplacement?(actual: ArmBody): Difference | undefined;
  /** A fault that no write may try to repair. It fails the resource, which can still be deleted. */
  diagnose?(actual: ArmBody): ResourceWarning | undefined;

  /** Shows that a resource is ours, where it may have no owner tag. */
  recognise?(actual: ArmBody, known: Known, knownOf: (id: string) => Known | undefined): boolean;
  /** A resource that is not ours is refused, even if it matches the plan. */
  mustBeOurs?: boolean;
  /** Every object of the cluster that plans it owns it, and the last of them deletes it. */
  jointlyOwned?: boolean;
  /** A resource that is not ours is accepted even if it differs from the plan. */
  usedAsFound?: boolean;
  /** Paths that must match the plan when the resource is not ours. Default: all. */
  essential?: string[];
  /** Describes a difference in a resource that is used as found. It is reported once. */
  describeMismatch?(desired: ArmBody, actual: ArmBody): string | undefined;
  /** Other clusters may use the resource while one owns it. */
  shareable?: boolean;
  /** Only one resource at a time can refer to it. */
  exclusive?: boolean;

  /** The ids of the resources that deleting it would destroy. */
  contents?(actual: ArmBody): string[];
  /** The collections under it that list such contents, where its body does not. */
  listings?: { paths: string[]; isBuiltIn(id: string): boolean };
  /** The ids of the resources that Azure creates and deletes along with it. */
  companions?(actual: ArmBody): string[];
  /** The ids of the resources that keep Azure from deleting it. */
  users?(actual: ArmBody): string[];
  /** The ids of the resources that it keeps Azure from deleting. */
  uses?(actual: ArmBody): string[];

  /** A problem that only a person can put right. InSync reports it. */
  warning?(actual: ArmBody): ResourceWarning | undefined;
  /** Values for the status and for other resources. They are stored, so none may be secret. */
  facts?(actual: ArmBody, earlier?: Facts): Facts;
}

/** docs/ledger.md says how the reconciler treats such a type. */
export interface SlowWrites {
  /** How long each kind of write usually takes. */
  usualTime: Record<"Creating" | "Updating" | "Deleting", number>;
  /** Whether Azure refused or ended a write only because of other work on the resource. */
  isConflict(fault: ArmFault): boolean;
  /** Fields, as a Difference names them, that a read is known to show whenever they are set. */
  returned: string[];
  /** Whether someone has stopped it, so that it takes no update. */
  isStopped(actual: ArmBody, desired: ArmBody): boolean;
}

export interface PendingWrite {
  /** Absent for a create. */
  actual: ArmBody | undefined;
  /** Absent for a deletion. */
  next: ArmBody | undefined;
  /** A child's parent, read just now. */
  parent: ArmBody | undefined;
}

/** What the ledger has on a resource. Its `Entry` explains the fields. */
interface Known {
  prerequisites: readonly string[];
  claimed?: "owner" | "user" | undefined;
  made?: boolean | undefined;
  guid?: string | undefined;
  facts?: Facts | undefined;
}

export interface ResourceWarning {
  reason: string;
  /** Follows the resource's name. */
  message: string;
}

export interface Facts {
  address?: string | undefined;
  dnsName?: string | undefined;
  /** A NIC's addresses, the primary one first. */
  addresses?: string[] | undefined;
  /** These three are a VM's or AKS's. */
  principalId?: string | undefined;
  provisioningState?: string | undefined;
  powerState?: string | undefined;
  /** The exact version of Kubernetes that a managed cluster or an agent pool runs, with no `v`. */
  version?: string | undefined;
  /** These six are a managed cluster's. */
  privateDnsName?: string | undefined;
  oidcIssuerUrl?: string | undefined;
  nodeResourceGroup?: string | undefined;
  usesEntraId?: boolean | undefined;
  hasLocalAccounts?: boolean | undefined;
  network?: Record<"networkPlugin" | "networkDataplane", string | undefined> | undefined;
  /** These three are an agent pool's. */
  count?: number | undefined;
  autoscaling?: boolean | undefined;
  mode?: string | undefined;
}

/** Enough to read or list a type that Slipway does not manage. */
export type ArmType = Pick<ResourceType, "name" | "apiVersion">;
