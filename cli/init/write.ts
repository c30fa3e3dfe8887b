import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { CliError, codeOf, failWith, messageOf } from "../errors.ts";

export async function writeStarter(path: string, text: string, force: boolean): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch(
    failWith(`cannot make the folder of ${path}`),
  );
  // "wx" checks and creates in one step, and follows no link.
  await writeFile(path, text, { flag: force ? "w" : "wx" }).catch((error: unknown) => {
    throw new CliError(
      codeOf(error) === "EEXIST"
        ? `${path} exists already. Name another file with --output, or replace it with --force.`
        : `cannot write ${path}: ${messageOf(error)}`,
    );
  });
}
