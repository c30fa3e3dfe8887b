import { DEFAULT_NAMESPACE, isName } from "../../shared/api/metadata.ts";
import { anyOf, closest, quote } from "../../shared/api/wording.ts";
import { kinds } from "../../shared/kinds.ts";
import type { Kind } from "../../shared/objects/kind.ts";
import type { StoredObject } from "../../shared/objects/object.ts";
import type { Client, Collection } from "../client/client.ts";
import { CliError } from "../errors.ts";

export interface SelectionFlags {
  kubeconfig?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

export interface Selection extends Collection {
  name: string | undefined;
}

/** Understands `KIND`, `KIND NAME` and `KIND/NAME`. */
export function select(
  subject: string,
  given: string | undefined,
  flags: SelectionFlags,
): Selection {
  const [word = "", ...names] = [...subject.split("/"), ...(given === undefined ? [] : [given])];
  const [name] = names;
  const kind = kindCalled(word);
  if (names.length > 1) throw new CliError("name one object, as KIND NAME or KIND/NAME");
  if (name !== undefined && !isName(name)) throw new CliError(`${quote(name)} is not a valid name`);
  if (name !== undefined && flags.allNamespaces && kind.namespaced) {
    throw new CliError("a name belongs to one namespace; use -n NAMESPACE instead of -A");
  }
  const everywhere = flags.allNamespaces || !kind.namespaced;
  return { kind, name, namespace: everywhere ? "" : (flags.namespace ?? DEFAULT_NAMESPACE) };
}

export async function fetchSelected(client: Client, selection: Selection): Promise<StoredObject[]> {
  const { name } = selection;
  if (name !== undefined) return [await client.get({ ...selection, name })];
  const order = ({ metadata }: StoredObject): string => `${metadata.namespace} ${metadata.name}`;
  return (await client.list(selection)).toSorted((a, b) => (order(a) < order(b) ? -1 : 1));
}

export function nothingFound({ kind, namespace }: Selection): string {
  return `No ${kind.plural} found${namespace && ` in namespace ${namespace}`}.`;
}

function kindCalled(word: string): Kind {
  const kind = kinds.find((candidate) => namesOf(candidate).includes(word.toLowerCase()));
  if (kind) return kind;
  const plurals = kinds.map(({ plural }) => plural);
  const meant = closest(word, plurals);
  const advice = meant ? `did you mean "${meant}"?` : `use ${anyOf(plurals)}`;
  throw new CliError(`unknown kind ${quote(word)}; ${advice}`);
}

function namesOf({ kind, plural, group, shortNames = [] }: Kind): string[] {
  const names = [kind.toLowerCase(), plural, ...shortNames];
  return group ? [...names, ...names.map((name) => `${name}.${group}`)] : names;
}
