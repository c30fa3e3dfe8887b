import { excerpt, Fault } from "./fault.ts";
import { LIMITS } from "./limits.ts";
import { Version, VERSION_SUFFIX } from "./version.ts";

const PART = String.raw`(\d+|[xX*])`;
const COMPARISON = new RegExp(
  String.raw`^(!=|>=|=>|<=|=<|~>|[=<>~^]|)v?${PART}(?:\.${PART})?(?:\.${PART})?${VERSION_SUFFIX}$`,
);

interface Comparison {
  operator: string;
  bound: Version;
  /** How many of major, minor and patch are given: 2 for `1.25` and for `1.25.x`. */
  given: number;
}

/**
 * Whether a version meets a constraint of Masterminds/semver, which Sprig uses. npm's rules differ:
 * they have no `!=` or commas, and `>=1.25.0-0` there does not admit `1.26.0-rc.1`.
 */
export function satisfies(version: Version, constraint: string): boolean {
  if (constraint.length > LIMITS.patternLength) {
    throw new Fault(`the constraint is longer than ${LIMITS.patternLength} characters`);
  }
  return constraint
    .split("||")
    .map((alternative) => parseAlternative(alternative, constraint))
    .some((comparisons) => {
      if (version.prerelease && !comparisons.some(({ bound }) => bound.prerelease)) return false;
      return comparisons.every((comparison) => holds(version, comparison));
    });
}

function parseAlternative(text: string, constraint: string): Comparison[] {
  const words = text
    .trim()
    .replaceAll(/\s+/g, " ")
    .replaceAll(/(?<=^|[ ,])([^ ,]+) - ([^ ,]+)/g, ">=$1 <=$2")
    .replaceAll(/(?<=[=<>~^]) /g, "")
    .split(/ ?, ?| /);
  return words.map((word) => {
    const match = COMPARISON.exec(word);
    if (!match) throw new Fault(`${excerpt(constraint)} is not a version constraint`);
    const [, operator = "", major, minor, patch, prerelease] = match;
    const parts = [major, minor, patch, undefined];
    const given = parts.findIndex((part) => !/^\d/.test(part ?? ""));
    const numbers = parts.slice(0, given).join(".") || "0";
    return {
      operator,
      given,
      bound: new Version(prerelease ? `${numbers}-${prerelease}` : numbers),
    };
  });
}

function holds(version: Version, { operator, bound, given }: Comparison): boolean {
  const exact = version.compare(bound);
  const order = given === 3 ? exact : version.compareNumbers(bound, given);
  const within = (count: number): boolean =>
    exact >= 0 && version.compareNumbers(bound, count) === 0;
  switch (operator) {
    case "<":
      return exact < 0;
    case ">=":
    case "=>":
      return exact >= 0;
    case ">":
      return given === 0 ? exact > 0 : order > 0;
    case "<=":
    case "=<":
      return order <= 0;
    case "!=":
      return order !== 0 || (given === 2 && version.prerelease !== bound.prerelease);
    case "~":
    case "~>":
      // Masterminds takes ~0.0.0 to mean any version.
      return within(given === 3 && !bound.numbers.some(Boolean) ? 0 : Math.min(given, 2));
    case "^":
      return within(bound.numbers.findIndex(Boolean) + 1 || given);
    default:
      return given === 3 ? exact === 0 : within(given);
  }
}
