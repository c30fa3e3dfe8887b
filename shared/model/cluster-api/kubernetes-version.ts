import type { SemVer } from "semver";
import parse from "semver/functions/parse.js";

export const VERSION_REFUSED = "VersionRefused";

export function isKubernetesVersion(text: string): boolean {
  return text === text.trim() && parse(text) !== null;
}

export function withPrefix(version: string): string {
  return version.startsWith("v") ? version : `v${version}`;
}

/** False if either is not a version. */
export function hasReached(version: string, goal: string): boolean {
  const [has, wanted] = [parse(version), parse(goal)];
  return has !== null && wanted !== null && compare(has, wanted) >= 0;
}

/** Why a cluster cannot go straight from one version to the other, if it cannot. */
export function obstacleToUpgrade(from: string, to: string): string | undefined {
  const [old, next] = [parse(from), parse(to)];
  if (!old || !next) return undefined;
  if (compare(next, old) < 0)
    return `cannot go down from ${from} to ${to}: Kubernetes has no downgrades`;
  if (next.major === old.major && next.minor <= old.minor + 1) return undefined;
  return `cannot go from ${from} to ${to}, which skips a minor version; upgrade to v${old.major}.${old.minor + 1} first`;
}

/** Builds count too, since distributions number their releases there: v1.33.4+rke2r2. */
function compare(a: SemVer, b: SemVer): number {
  return (
    a.compareMain(b) ||
    Number(a.prerelease.length === 0) - Number(b.prerelease.length === 0) ||
    compareWords(a.prerelease.join("."), b.prerelease.join(".")) ||
    compareBuilds(a.build.join("."), b.build.join("."))
  );
}

/** Builds that differ in more than their numbers, such as two commits, are in no order. */
function compareBuilds(a: string, b: string): number {
  const isSameSeries = a.replaceAll(/\d+/g, "0") === b.replaceAll(/\d+/g, "0");
  return isSameSeries ? compareWords(a, b) : 0;
}

/** Unlike semver's own order, this puts rc9 before rc10. */
function compareWords(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
