// Every 5 s Azurite turns its whole database into one string, and answers nothing meanwhile. This
// writes the same format, but serialises each row once and writes between requests.
import { rename, writeFile } from "node:fs/promises";
import { callbackify } from "node:util";
import type { Collection, Database, MetadataStore } from "./azurite-internals.ts";

const PARTS_PER_WRITE = 500;

/** Azurite replaces a row that changes, so a row's text stays true. */
const rowTexts = new WeakMap<object, string>();

export function saveInBackground({ db }: MetadataStore): void {
  db.serialize = () => snapshot(db);
  db.persistenceAdapter.saveDatabase = callbackify(replaceFile);
}

/** The database at this instant, as pieces of JSON text. */
function snapshot(db: Database): string[] {
  const openObject = (fields: object): string =>
    JSON.stringify(fields, db.serializeReplacer).slice(0, -1);

  const parts = [openObject({ ...db, collections: undefined }), ',"collections":['];
  for (const [position, collection] of db.collections.entries()) {
    if (position > 0) parts.push(",");
    parts.push(openObject({ ...collection, data: undefined, idIndex: null }), ',"data":[');
    collection.data.forEach((row, index) => {
      if (index > 0) parts.push(",");
      parts.push(textOf(row, collection));
    });
    parts.push("]}");
  }
  parts.push("]}");
  return parts;
}

function textOf(row: object, { name }: Collection): string {
  // Azurite's own records, such as the list of tables, do change in place.
  if (name.startsWith("$")) return JSON.stringify(row);
  let text = rowTexts.get(row);
  if (text === undefined) rowTexts.set(row, (text = JSON.stringify(row)));
  return text;
}

async function replaceFile(path: string, parts: string[]): Promise<void> {
  const partial = `${path}~`;
  await writeFile(partial, batches(parts));
  await rename(partial, path);
}

function* batches(parts: string[]): Generator<string> {
  for (let start = 0; start < parts.length; start += PARTS_PER_WRITE) {
    yield parts.slice(start, start + PARTS_PER_WRITE).join("");
  }
}
