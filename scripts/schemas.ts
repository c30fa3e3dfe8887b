import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { kinds } from "../shared/kinds.ts";
import { editorSchemas } from "./editor-schemas.ts";

const folder = join(import.meta.dirname, "../schemas");
const schemas = editorSchemas(kinds);

await rm(folder, { recursive: true, force: true });
for (const [name, text] of schemas) {
  const path = join(folder, name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}
