import { identify } from "../../shared/model/admission/identify.ts";
import { DEFAULT_NAMESPACE, isName, isNamespace } from "../../shared/model/admission/metadata.ts";
import { quote } from "../../shared/model/admission/wording.ts";
import { kinds } from "../../shared/kinds.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { findKind } from "../../shared/model/kind.ts";
import { groupOf } from "../../shared/model/object.ts";
import type { Problem } from "../../shared/model/problem.ts";
import type { Address } from "../client/client.ts";
import { select, selectionOf, type SelectionFlags } from "../commands/selection.ts";
import { CliError } from "../errors.ts";
import { InputError, type Diagnostic } from "../manifests/diagnostic.ts";
import type { Entry, ParsedFiles } from "../manifests/entries.ts";
import { textAt } from "../render/fields.ts";

const USAGE = "name what to delete, as KIND NAME…, KIND/NAME… or -f FILE…";

/** Understands `KIND NAME…` and `KIND/NAME…`. A kind alone never stands for all its objects. */
export async function targetsNamed(words: string[], flags: SelectionFlags): Promise<Address[]> {
  const [first, ...names] = words;
  if (first === undefined) throw new CliError(USAGE);
  const paired = words.filter((word) => word.includes("/")).length;
  if (paired > 0 && paired < words.length) {
    throw new CliError("use either KIND NAME… or KIND/NAME…, not both");
  }
  const subjects =
    paired > 0 || names.length === 0
      ? words.map((word) => select(word, undefined, flags))
      : names.map((name) => select(first, name, flags));
  const selections = await Promise.all(subjects.map(selectionOf));
  return selections.map(({ name, ...collection }) => {
    if (name === undefined) throw new CliError(`${USAGE}. Nothing was deleted.`);
    return { ...collection, name };
  });
}

/** Reads only kinds, names and namespaces, so that an invalid manifest can still be deleted. */
export function targetsIn(reading: ParsedFiles, namespace: string | undefined): Address[] {
  const problems = reading.problems.filter(affectsAddress);
  const addresses: Address[] = [];
  let incomplete = false;
  for (const entry of reading.entries) {
    const found = addressOf(entry, namespace);
    if (!Array.isArray(found)) {
      addresses.push(found);
      continue;
    }
    incomplete = true;
    problems.push(...found.filter((one) => !entry.isFollowOn(one)).map((one) => entry.place(one)));
  }
  if (problems.length === 0 && !incomplete) return addresses;
  // An alias can carry an unset variable into a name from anywhere.
  throw new InputError(problems.length > 0 ? problems : reading.problems, "Nothing was deleted.");
}

function affectsAddress({ path }: Diagnostic): boolean {
  const start = path.findIndex((step) => step !== "items" && typeof step !== "number");
  if (start < 0) return true;
  const [field, inner = "name"] = path.slice(start);
  if (field === "metadata") return inner === "name" || inner === "namespace";
  return field === "apiVersion" || field === "kind";
}

function addressOf(entry: Entry, flag: string | undefined): Address | Problem[] {
  const { value } = entry;
  // Every version of a kind shares one stored object, so even an unserved version will do.
  const group = groupOf(textAt(value, "apiVersion"));
  const kind = findKind(kinds, { group, kind: textAt(value, "kind") });
  if (!kind) return identify(kinds, value).problems;

  const wrong = (field: string, message: string): Problem[] => [
    { path: ["metadata", field], message },
  ];
  // The placeholder for an unset variable looks like a valid name.
  const unset = (field: string): boolean =>
    entry.isFollowOn({ path: ["metadata", field], message: "" });
  const name = valueAt(value, "metadata.name");
  if (typeof name !== "string" || !isName(name) || unset("name"))
    return wrong("name", "must be a valid name");
  if (!kind.namespaced) return { kind, namespace: "", name };

  const given = valueAt(value, "metadata.namespace") ?? "";
  if (typeof given !== "string" || (given && !isNamespace(given)) || unset("namespace")) {
    return wrong("namespace", "must be a valid namespace");
  }
  if (given && flag && given !== flag) {
    return wrong("namespace", `is ${quote(given)}, but -n says ${quote(flag)}`);
  }
  return { kind, namespace: given || (flag ?? DEFAULT_NAMESPACE), name };
}
