import { labelOf, type Drafts } from "../apply/drafts.ts";
import { CliError, ListedError } from "../errors.ts";
import { PART_OF, type ApplySet } from "./apply-set.ts";
import { idAt, type Dropped } from "./survey.ts";

export function requireNotInFiles(set: ApplySet, { drafts }: Drafts): void {
  if (!drafts.some(({ address }) => labelOf(address) === set.label)) return;
  throw new CliError(
    `${set.label} is in the files, but is where the set is recorded; give --applyset another name`,
  );
}

/** Why the files look like a mistake, such as a failed generator or the wrong folder. */
export function doubtsAbout(input: Drafts, set: ApplySet, dropped: Dropped[]): string[] {
  if (dropped.every(({ action }) => action === "release")) return [];
  const doubts = (input.emptyFiles ?? []).map(
    (file) => `${file} has no objects; remove the file if that is meant`,
  );
  const members = new Set(set.inventory.members);
  if (members.size > 0 && !input.drafts.some(({ address }) => members.has(idAt(address)))) {
    doubts.push(
      `the files have none of the objects of the set "${set.options.name}"; if that is meant, apply them once with --applyset alone`,
    );
  }
  return doubts;
}

/** Pruning is all or nothing, since the files of one cluster make sense only together. */
export function requirePrunable(doubts: string[], dropped: Dropped[], consequence: string): void {
  const blocked = dropped.flatMap((each) =>
    each.action === "block" ? `${labelOf(each.address)}: ${each.reason}` : [],
  );
  if (doubts.length + blocked.length === 0) return;
  const advice =
    blocked.length > 0
      ? ` To keep an object, put it back in the files, or remove its label ${PART_OF}.`
      : "";
  throw new ListedError(`cannot prune. ${consequence}${advice}`, [...doubts, ...blocked]);
}
