import { excerpt, Fault } from "./fault.ts";

const IDENTIFIERS = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
export const VERSION_SUFFIX = String.raw`(?:-(${IDENTIFIERS}))?(?:\+(${IDENTIFIERS}))?`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?${VERSION_SUFFIX}$`);
const LONGEST = 256;

/** A version as Sprig reads one: the `v`, the minor and the patch are optional. */
export class Version {
  readonly original: string;
  readonly numbers: [major: number, minor: number, patch: number];
  readonly prerelease: string;
  readonly metadata: string;

  constructor(text: string) {
    const match = text.length <= LONGEST && VERSION.exec(text);
    if (!match) throw new Fault(`${excerpt(text)} is not a semantic version`);
    const [, major, minor = 0, patch = 0, prerelease = "", metadata = ""] = match;
    this.original = text;
    this.numbers = [Number(major), Number(minor), Number(patch)];
    this.prerelease = prerelease;
    this.metadata = metadata;
  }

  /** -1, 0 or 1. */
  compare(other: Version): number {
    const byNumbers = this.compareNumbers(other, 3);
    return byNumbers || Math.sign(comparePrereleases(this.prerelease, other.prerelease));
  }

  /** Compares only the first `count` of major, minor and patch. */
  compareNumbers(other: Version, count: number): number {
    const gaps = this.numbers.map((number, index) => number - (other.numbers[index] ?? 0));
    return Math.sign(gaps.slice(0, count).find((gap) => gap !== 0) ?? 0);
  }

  /** What a template gets from `(semver "1.2.3").Major`, or `$a.LessThan $b`. */
  member(name: string, args: unknown[]): string | number | boolean {
    const [other] = args;
    if (args.length === 1 && other instanceof Version) {
      if (name === "Compare") return this.compare(other);
      if (name === "Equal") return this.compare(other) === 0;
      if (name === "LessThan") return this.compare(other) < 0;
      if (name === "GreaterThan") return this.compare(other) > 0;
    }
    const fields = new Map<string, string | number>([
      ["Major", this.numbers[0]],
      ["Minor", this.numbers[1]],
      ["Patch", this.numbers[2]],
      ["Prerelease", this.prerelease],
      ["Metadata", this.metadata],
      ["Original", this.original],
      ["String", this.toString()],
    ]);
    const field = args.length === 0 ? fields.get(name) : undefined;
    if (field === undefined) {
      throw new Fault(`a version has no .${name} that takes these arguments`);
    }
    return field;
  }

  toString(): string {
    const prerelease = this.prerelease && `-${this.prerelease}`;
    return this.numbers.join(".") + prerelease + (this.metadata && `+${this.metadata}`);
  }
}

function comparePrereleases(a: string, b: string): number {
  if (!a || !b) return Number(!a) - Number(!b);
  const left = a.split(".");
  const right = b.split(".");
  for (const [index, part] of left.entries()) {
    const other = right[index];
    if (other === undefined) return 1;
    if (part === other) continue;
    const numeric = /^\d+$/.test(part);
    if (numeric !== /^\d+$/.test(other)) return numeric ? -1 : 1;
    if (numeric) return Number(part) - Number(other);
    return part < other ? -1 : 1;
  }
  return left.length - right.length;
}
