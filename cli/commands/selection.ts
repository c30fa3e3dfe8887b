import { DEFAULT_NAMESPACE, isName } from "../../shared/model/admission/metadata.ts";
import { anyOf, closest, quote } from "../../shared/model/admission/wording.ts";
import { kinds } from "../../shared/kinds.ts";
import type { Kind } from "../../shared/model/kind.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { providerKinds } from "../../shared/model/provider-kinds.ts";
import { WELL_KNOWN_TYPES } from "../../shared/model/well-known-providers.ts";
import { connect, type Address, type Client, type Collection } from "../client/client.ts";
import { CliError, messageOf } from "../errors.ts";

const ONE_OBJECT = "name one object, as KIND NAME or KIND/NAME";

export interface SelectionFlags {
  kubeconfig?: string;
  namespace?: string;
  allNamespaces?: boolean;
  selector?: string;
}

/** What the command line names. Only the server may know which kind the word stands for. */
export interface Subject {
  word: string;
  name: string | undefined;
  flags: SelectionFlags;
}

export interface Selection extends Collection {
  name: string | undefined;
  selector?: string | undefined;
}

/** Understands `KIND`, `KIND NAME` and `KIND/NAME`. */
export function select(subject: string, given: string | undefined, flags: SelectionFlags): Subject {
  const [word = "", ...names] = [...subject.split("/"), ...(given === undefined ? [] : [given])];
  const [name] = names;
  if (names.length > 1) throw new CliError(ONE_OBJECT);
  if (name !== undefined && !isName(name)) throw new CliError(`${quote(name)} is not a valid name`);
  return { word, name, flags };
}

export async function selectionOf({ word, name, flags }: Subject): Promise<Selection> {
  const kind = await kindCalled(word, flags);
  if (name !== undefined && flags.allNamespaces && kind.namespaced) {
    throw new CliError("a name belongs to one namespace; use -n NAMESPACE instead of -A");
  }
  const { selector } = flags;
  if (name !== undefined && selector) throw new CliError("give a name or -l SELECTOR, not both");
  const everywhere = flags.allNamespaces || !kind.namespaced;
  const namespace = everywhere ? "" : (flags.namespace ?? DEFAULT_NAMESPACE);
  return { kind, name, namespace, ...(selector && { selector }) };
}

/** For a command that acts on exactly one object. */
export async function addressOf(
  word: string,
  given: string | undefined,
  flags: SelectionFlags,
): Promise<Address> {
  const { name, ...collection } = await selectionOf(select(word, given, flags));
  if (!name) throw new CliError(ONE_OBJECT);
  return { ...collection, name };
}

export interface LoadedSelection {
  client: Client;
  selection: Selection;
  objects: StoredObject[];
}

export async function loadSelection(subject: Subject): Promise<LoadedSelection> {
  const selection = await selectionOf(subject);
  const client = await connect(subject.flags.kubeconfig);
  return { client, selection, objects: await fetchSelected(client, selection) };
}

export async function fetchSelected(
  client: Pick<Client, "get" | "list">,
  selection: Selection,
): Promise<StoredObject[]> {
  const { name } = selection;
  if (name !== undefined) return [await client.get({ ...selection, name })];
  const order = ({ metadata }: StoredObject): string => `${metadata.namespace} ${metadata.name}`;
  return (await client.list(selection, selection.selector)).toSorted((a, b) =>
    order(a) < order(b) ? -1 : 1,
  );
}

export function nothingFound({ kind, namespace, selector }: Selection): string {
  const place = namespace && ` in namespace ${namespace}`;
  return `No ${kind.plural} found${place}${selector ? ` with the labels ${selector}` : ""}.`;
}

/** The kind that a word stands for, if that can be told without the server. */
export function knownKind(word: string): Kind | undefined {
  const isMeant = (kind: Kind): boolean => namesOf(kind).includes(word.toLowerCase());
  return kinds.find(isMeant) ?? providerKinds(kinds, WELL_KNOWN_TYPES).find(isMeant);
}

async function kindCalled(word: string, { kubeconfig }: SelectionFlags): Promise<Kind> {
  const isMeant = (kind: Kind): boolean => namesOf(kind).includes(word.toLowerCase());
  const known = knownKind(word);
  if (known) return known;

  let offered: Kind[];
  try {
    offered = providerKinds(kinds, await (await connect(kubeconfig)).providerTypes());
  } catch (error) {
    // Unless the word looks like a typing mistake, it may well be a kind that the server has.
    const plurals = kinds.map(({ plural }) => plural);
    if (!closest(word, plurals)) throw error;
    const unasked = `The server could not be asked for its providers' kinds: ${messageOf(error)}`;
    throw new CliError(`${unknownKind(word, [])}\n${unasked}`);
  }
  const [kind, other] = offered.filter(isMeant);
  if (!kind) throw new CliError(unknownKind(word, offered));
  if (!other) return kind;
  const choices = offered.filter(isMeant).map(({ plural, group }) => `${plural}.${group}`);
  throw new CliError(`several groups have ${quote(word)}; use ${anyOf(choices)}`);
}

function unknownKind(word: string, offered: Kind[]): string {
  const plurals = kinds.map(({ plural }) => plural);
  const meant = closest(word, [...plurals, ...offered.map(({ plural }) => plural)]);
  const advice = meant ? `did you mean "${meant}"?` : `use ${anyOf(plurals)}`;
  return `unknown kind ${quote(word)}; ${advice}`;
}

function namesOf({ kind, plural, group, shortNames = [] }: Kind): string[] {
  const names = [kind.toLowerCase(), plural, ...shortNames];
  return group ? [...names, ...names.map((name) => `${name}.${group}`)] : names;
}
