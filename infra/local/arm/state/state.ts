import { createHash } from "node:crypto";
import type {
  Assignment,
  Group,
  LoggedRequest,
  Operation,
  Quota,
  Resource,
  Root,
} from "./model.ts";
import { findMember, membersOf } from "./model.ts";
import { MultiIndex } from "./multi-index.ts";
import { groupIdOf, isWithin, rootIdOf, subscriptionOf } from "./resource-id.ts";

export type Change =
  | { kind: "group"; group: Group }
  | { kind: "groupRemoved"; id: string }
  | { kind: "root"; root: Root }
  | { kind: "rootRemoved"; id: string }
  | { kind: "assignment"; assignment: Assignment }
  | { kind: "assignmentRemoved"; id: string }
  | { kind: "quota"; quota: Quota }
  | { kind: "operation"; operation: Operation }
  | { kind: "request"; request: LoggedRequest }
  | { kind: "serial"; serial: number }
  | { kind: "signingKey"; key: string };

export interface Journal {
  read(): Change[];
  /** Replaces everything with these changes. */
  compact(changes: Change[]): void;
  /** Stores all of these changes or none. */
  append(changes: Change[]): void;
  close(): void;
}

const REQUESTS_KEPT = 500_000;
const OPERATIONS_KEPT = 200_000;

export function guidFrom(seed: string): string {
  const hex = createHash("sha256").update(seed).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

function quotaKey({ subscription, location, name }: Omit<Quota, "limit">): string {
  return `${subscription.toLowerCase()} ${location} ${name}`;
}

/** Everything that simulated Azure remembers, indexed so that no request scans it. */
export class State {
  signingKey: string | undefined;
  /** The type of every top-level resource that has been stored, deleted ones included. */
  readonly storedTypes = new Set<string>();
  private serial = 0;
  private log: LoggedRequest[] = [];
  private pending: Change[] = [];
  private readonly groupsBySubscription = new MultiIndex<Group>();
  private readonly rootsByGroup = new MultiIndex<Root>();
  private readonly usersByKey = new MultiIndex<Resource>();
  private readonly runningByRoot = new MultiIndex<Operation>();
  private readonly assignmentsBySubscription = new MultiIndex<Assignment>();
  private readonly quotas = new Map<string, Quota>();
  private readonly operations = new Map<string, Operation>();

  /** `usedKeysOf` gives the ids that a resource links to and the unique names that it takes. */
  constructor(
    private readonly usedKeysOf: (resource: Resource) => string[],
    private readonly journal?: Journal,
  ) {
    for (const change of journal?.read() ?? []) this.apply(change);
    journal?.compact(this.snapshot());
  }

  group(id: string): Group | undefined {
    return this.groupsBySubscription.get(subscriptionOf(id), id);
  }

  groups(subscription?: string): Group[] {
    const index = this.groupsBySubscription;
    return subscription === undefined ? index.all() : index.list(subscription);
  }

  /** The top-level resource that is, or would hold, this id. */
  root(id: string): Root | undefined {
    return this.rootsByGroup.get(groupIdOf(id), rootIdOf(id));
  }

  roots(groupId: string): Root[] {
    return this.rootsByGroup.list(groupId);
  }

  find(id: string): Resource | undefined {
    return findMember(this.root(id), id);
  }

  /** The resources that link to this id, or that have taken this unique name. */
  usersOf(key: string): Resource[] {
    return this.usersByKey.list(key);
  }

  assignments(subscription?: string): Assignment[] {
    const index = this.assignmentsBySubscription;
    return subscription === undefined ? index.all() : index.list(subscription);
  }

  quota(which: Omit<Quota, "limit">): number | undefined {
    return this.quotas.get(quotaKey(which))?.limit;
  }

  operation(id: string): Operation | undefined {
    return this.operations.get(id);
  }

  /** The operations in progress on a group or in a top-level resource, or else everywhere. */
  running(id?: string): Operation[] {
    return id === undefined ? this.runningByRoot.all() : this.runningByRoot.list(rootIdOf(id));
  }

  requests(): LoggedRequest[] {
    return this.log.slice(-REQUESTS_KEPT);
  }

  /** A counter stands in for randomness, so that the same requests get the same replies. */
  nextSerial(): number {
    return ++this.serial;
  }

  nextGuid(): string {
    return guidFrom(String(this.nextSerial()));
  }

  nextEtag(): string {
    return `W/"${this.nextGuid()}"`;
  }

  record(change: Change): void {
    this.apply(change);
    if (this.journal) this.pending.push(change);
  }

  /** Makes what was recorded durable, as one unit. */
  commit(): void {
    if (this.pending.length === 0) return;
    this.journal?.append([...this.pending, { kind: "serial", serial: this.serial }]);
    this.pending = [];
  }

  private apply(change: Change): void {
    switch (change.kind) {
      case "group":
        this.groupsBySubscription.add(
          subscriptionOf(change.group.id),
          change.group.id,
          change.group,
        );
        break;
      case "groupRemoved":
        this.groupsBySubscription.remove(subscriptionOf(change.id), change.id);
        this.removeAssignmentsWithin(change.id);
        break;
      case "root":
        this.releaseUsedKeys(change.root.id);
        this.storeRoot(change.root);
        this.storedTypes.add(change.root.type);
        break;
      case "rootRemoved":
        this.releaseUsedKeys(change.id);
        this.rootsByGroup.remove(groupIdOf(change.id), change.id);
        this.removeAssignmentsWithin(change.id);
        break;
      case "assignment": {
        const { assignment } = change;
        this.assignmentsBySubscription.add(
          subscriptionOf(assignment.id),
          assignment.id,
          assignment,
        );
        break;
      }
      case "assignmentRemoved":
        this.assignmentsBySubscription.remove(subscriptionOf(change.id), change.id);
        break;
      case "quota":
        this.quotas.set(quotaKey(change.quota), change.quota);
        break;
      case "operation":
        this.storeOperation(change.operation);
        break;
      case "request":
        this.log.push(change.request);
        if (this.log.length > REQUESTS_KEPT * 1.1) this.log = this.requests();
        break;
      case "serial":
        this.serial = change.serial;
        break;
      case "signingKey":
        this.signingKey = change.key;
    }
  }

  /** A role assignment goes with its scope, but not with its principal. */
  private removeAssignmentsWithin(scope: string): void {
    for (const { id, properties } of this.assignments(subscriptionOf(scope))) {
      if (isWithin(properties.scope, scope)) this.apply({ kind: "assignmentRemoved", id });
    }
  }

  private storeRoot(root: Root): void {
    this.rootsByGroup.add(groupIdOf(root.id), root.id, root);
    for (const member of membersOf(root)) {
      for (const key of this.usedKeysOf(member)) this.usersByKey.add(key, member.id, member);
    }
  }

  private releaseUsedKeys(rootId: string): void {
    const root = this.root(rootId);
    for (const member of root ? membersOf(root) : []) {
      for (const key of this.usedKeysOf(member)) this.usersByKey.remove(key, member.id);
    }
  }

  private storeOperation(operation: Operation): void {
    const rootId = rootIdOf(operation.target);
    if (operation.status === "InProgress") this.runningByRoot.add(rootId, operation.id, operation);
    else this.runningByRoot.remove(rootId, operation.id);
    this.operations.set(operation.id, operation);
    if (this.operations.size <= OPERATIONS_KEPT) return;
    const [oldest] = this.operations.values();
    if (oldest && oldest.status !== "InProgress") this.operations.delete(oldest.id);
  }

  private snapshot(): Change[] {
    const key = this.signingKey;
    return [
      { kind: "serial", serial: this.serial },
      ...(key === undefined ? [] : [{ kind: "signingKey", key } as const]),
      ...this.groups().map((group): Change => ({ kind: "group", group })),
      ...this.rootsByGroup.all().map((root): Change => ({ kind: "root", root })),
      ...this.assignments().map((assignment): Change => ({ kind: "assignment", assignment })),
      ...[...this.quotas.values()].map((quota): Change => ({ kind: "quota", quota })),
      ...[...this.operations.values()].map((operation): Change => ({
        kind: "operation",
        operation,
      })),
      ...this.requests().map((request): Change => ({ kind: "request", request })),
    ];
  }
}
