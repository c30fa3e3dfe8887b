import { readFile } from "node:fs/promises";
import { CliError, failWith } from "../errors.ts";
import { decode } from "../manifests/decode.ts";

export const PASSPHRASE_VARIABLE = "SLIPWAY_EXPORT_PASSPHRASE";
const SHORTEST = 16;

/** Never a flag's value, which other users of the machine could see. */
export async function readPassphrase(file: string | undefined): Promise<string> {
  const given = file === undefined ? process.env[PASSPHRASE_VARIABLE] : await textOf(file);
  if (given === undefined) {
    throw new CliError(
      `an export's Secrets are encrypted with a passphrase; give it with --passphrase-file or ${PASSPHRASE_VARIABLE}`,
    );
  }
  const passphrase = given.trim();
  if (passphrase.length >= SHORTEST) return passphrase;
  throw new CliError(
    `${file ?? PASSPHRASE_VARIABLE}: the passphrase must have at least ${SHORTEST} characters; "openssl rand -base64 32" makes one`,
  );
}

async function textOf(file: string): Promise<string> {
  const bytes = await readFile(file).catch(failWith(`cannot read ${file}`));
  const decoded = decode(bytes);
  if ("text" in decoded) return decoded.text;
  throw new CliError(`${file} ${decoded.problem.message}`);
}
