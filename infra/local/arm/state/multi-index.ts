/** A map from an id to values that each have an id. Both ids are case-insensitive. */
export class MultiIndex<Value> {
  private readonly buckets = new Map<string, Map<string, Value>>();

  add(under: string, id: string, value: Value): void {
    const key = under.toLowerCase();
    const bucket = this.buckets.get(key) ?? new Map<string, Value>();
    this.buckets.set(key, bucket.set(id.toLowerCase(), value));
  }

  remove(under: string, id: string): void {
    const key = under.toLowerCase();
    const bucket = this.buckets.get(key);
    bucket?.delete(id.toLowerCase());
    if (bucket?.size === 0) this.buckets.delete(key);
  }

  get(under: string, id: string): Value | undefined {
    return this.buckets.get(under.toLowerCase())?.get(id.toLowerCase());
  }

  list(under: string): Value[] {
    return [...(this.buckets.get(under.toLowerCase())?.values() ?? [])];
  }

  all(): Value[] {
    return [...this.buckets.values()].flatMap((bucket) => [...bucket.values()]);
  }
}
