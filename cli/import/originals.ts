import { kinds } from "../../shared/kinds.ts";
import { admit } from "../../shared/model/admission/admit.ts";
import { copyOf, isObservedKind, type NewUid } from "../../shared/model/import/copy.ts";
import { ownersFirst } from "../../shared/model/import/order.ts";
import type { SourceCluster } from "../../shared/model/import/rules.ts";
import { keyOf, type Manifest, type StoredObject } from "../../shared/model/object.ts";
import { formatProblem } from "../../shared/model/problem.ts";
import { SLIPWAY_KINDS } from "./discovery.ts";
import type { Graph } from "./graph.ts";
import { idOf, nameOf } from "./names.ts";
import { withoutHold } from "./hold.ts";
import { withSecretsBesideIdentities } from "./identities.ts";
import { IDENTITY } from "./uses.ts";

/** What others depend on goes first, so that no first run fails on a missing reference. */
const SHARED_ORDER = [/^Namespace$/, /^Secret$/, /^ConfigMap$/, /Identity$/, /Template$/, /./];

/** A cluster at the source as it would be had no take-over begun, ready to be copied. */
export class Originals {
  readonly source: SourceCluster;
  readonly notes: string[];
  /** Those that Slipway stores, in the order in which it can. */
  readonly stored: StoredObject[];
  private readonly sharedUids: Set<string>;

  constructor(graph: Graph) {
    const cluster = withoutHold(graph.cluster);
    const own = [cluster, ...graph.own.filter((each) => each !== graph.cluster).map(withoutHold)];
    const { objects: shared, notes } = withSecretsBesideIdentities(graph.shared.map(withoutHold));
    this.notes = notes;
    this.source = { cluster, objects: [...own, ...shared] };
    this.sharedUids = new Set(shared.map(({ metadata }) => metadata.uid));
    const sharedInOrder = ownersFirst(shared.toSorted((a, b) => rankOf(a) - rankOf(b)));
    // The Cluster, and then the other objects that hold the rest still.
    const ownInOrder = ownersFirst(
      own.toSorted((a, b) => Number(isObservedKind(b)) - Number(isObservedKind(a))),
    );
    this.stored = [...sharedInOrder, ...ownInOrder].filter(
      (each) => isStorable(each) && this.draftOf(each),
    );
  }

  isShared(original: StoredObject): boolean {
    return this.sharedUids.has(original.metadata.uid);
  }

  /** For identities that Slipway has already, and uses in place of the source's. */
  withoutIdentities(ids: ReadonlySet<string>): SourceCluster {
    const objects = this.source.objects.filter(
      (each) => each.kind !== IDENTITY.kind || !ids.has(idOf(each)),
    );
    return { ...this.source, objects };
  }

  /** What is shared keeps no owner that is one cluster's, or it would go when that cluster does. */
  copyOf(original: StoredObject, newUid: NewUid): Manifest | undefined {
    const mayOwn = (uid: string): boolean => !this.isShared(original) || this.sharedUids.has(uid);
    return copyOf(original, this.source, (uid) => (mayOwn(uid) ? newUid(uid) : undefined));
  }

  /** The copy before anything is stored, and so with no owners. */
  draftOf(original: StoredObject): Manifest | undefined {
    return this.copyOf(original, () => undefined);
  }

  /** Why Slipway's API would refuse a copy. */
  problemsOf(original: StoredObject): string[] {
    const admitted = admit(kinds, this.draftOf(original));
    return admitted.ok
      ? []
      : admitted.problems.map((each) => `${nameOf(original)}: ${formatProblem(each)}`);
  }
}

export function isStorable(object: Manifest): boolean {
  const { group, kind } = keyOf(object);
  return (
    kind === "Namespace" || SLIPWAY_KINDS.some((each) => each.group === group && each.kind === kind)
  );
}

function rankOf({ kind }: Manifest): number {
  return SHARED_ORDER.findIndex((pattern) => pattern.test(kind));
}
