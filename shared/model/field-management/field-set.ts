/**
 * A set of fields, as a tree. Each step is written as in Kubernetes' FieldsV1: `f:NAME` for a map's
 * key, `k:{"name":"x"}` for an item of a keyed list, and `v:"a"` for a value in a set.
 */
export interface FieldSet {
  /** Whether the field itself is in the set, and not only fields below it. */
  readonly isMember: boolean;
  /** None is empty. */
  readonly children: ReadonlyMap<string, FieldSet>;
}

export const NO_FIELDS: FieldSet = { isMember: false, children: new Map() };
/** Most of a set's nodes are leaves, which all share this. */
const LEAF: FieldSet = { isMember: true, children: NO_FIELDS.children };

/** `childFor` makes a child of each entry of `sources`. Empty ones are left out. */
export function fieldSet<T>(
  isMember: boolean,
  sources: Iterable<readonly [string, T]> = [],
  childFor: (source: T, step: string) => FieldSet = () => NO_FIELDS,
): FieldSet {
  let children: Map<string, FieldSet> | undefined;
  for (const [step, source] of sources) {
    const child = childFor(source, step);
    if (!isEmpty(child)) (children ??= new Map()).set(step, child);
  }
  if (children) return { isMember, children };
  return isMember ? LEAF : NO_FIELDS;
}

/** The set of these fields, each given as the keys that lead to it. */
export function fieldsAt(...paths: (readonly string[])[]): FieldSet {
  const only = ([name, ...rest]: readonly string[]): FieldSet =>
    name === undefined ? fieldSet(true) : fieldSet(false, [[`f:${name}`, rest]], only);
  return union(...paths.map(only));
}

export function isEmpty({ isMember, children }: FieldSet): boolean {
  return !isMember && children.size === 0;
}

export function childOf(set: FieldSet, step: string): FieldSet {
  return set.children.get(step) ?? NO_FIELDS;
}

export function union(...sets: FieldSet[]): FieldSet {
  return unionOf(sets);
}

export function unionOf(all: readonly FieldSet[]): FieldSet {
  const sets = all.filter((set) => !isEmpty(set));
  if (sets.length <= 1) return sets[0] ?? NO_FIELDS;
  const byStep = new Map<string, FieldSet[]>();
  for (const { children } of sets) {
    for (const [step, child] of children) {
      const found = byStep.get(step);
      if (found) found.push(child);
      else byStep.set(step, [child]);
    }
  }
  const isMember = sets.some((set) => set.isMember);
  return fieldSet(isMember, byStep, unionOf);
}

/** Takes time in proportion to `a`, however large `b` is. So does {@link difference}. */
export function intersection(a: FieldSet, b: FieldSet): FieldSet {
  if (a === b || isEmpty(b)) return b;
  return fieldSet(a.isMember && b.isMember, a.children, (child, step) =>
    intersection(child, childOf(b, step)),
  );
}

export function difference(a: FieldSet, b: FieldSet): FieldSet {
  if (isEmpty(b)) return a;
  return fieldSet(a.isMember && !b.isMember, a.children, (child, step) =>
    difference(child, childOf(b, step)),
  );
}

export function isSameSet(a: FieldSet, b: FieldSet): boolean {
  return isEmpty(difference(a, b)) && isEmpty(difference(b, a));
}

export function sizeOf({ isMember, children }: FieldSet): number {
  return [...children.values()].reduce((sum, child) => sum + sizeOf(child), isMember ? 1 : 0);
}

/** The steps that lead to each member. */
export function* membersOf(set: FieldSet, path: string[] = []): Generator<string[]> {
  if (set.isMember) yield path;
  for (const [step, child] of set.children) yield* membersOf(child, [...path, step]);
}
