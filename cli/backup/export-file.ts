import { createReadStream } from "node:fs";
import type { ArchivedRow } from "../../shared/store/archive.ts";
import { parseObject } from "../../shared/model/json/parse-object.ts";
import { CliError, codeOf, messageOf } from "../errors.ts";
import { encodingOf } from "../manifests/decode.ts";
import { EXPORT_FORMAT, EXPORT_KIND, ExportKeys, header, trailer } from "./format.ts";
import type { Header, Trailer } from "./format.ts";

const LONGEST_LINE = 64 * 2 ** 20;

interface Line {
  number: number;
  text: string;
}

/** An export that has been checked from its first line to its last. It is never all in memory. */
export interface ExportFile extends Header, Trailer {
  /** Reads and checks the file again. */
  read(): AsyncIterable<ArchivedRow>;
}

export async function openExport(path: string, passphrase: string): Promise<ExportFile> {
  const head = await headerOf(path);
  const keys = new ExportKeys(passphrase, head.salt);
  if (keys.keyId !== head.keyId) {
    throw new CliError(`${path}:1: the passphrase is not the one that this was exported with`);
  }
  const rows = rowsOf(path, keys);
  for (;;) {
    const step = await rows.next();
    if (step.done) return { ...head, ...step.value, read: () => rowsOf(path, keys) };
  }
}

async function headerOf(path: string): Promise<Header> {
  for await (const { number, text } of linesOf(path)) {
    const record = parseObject(text);
    const refuse = (why: string): CliError => new CliError(`${path}:${number}: ${why}`);
    if (record?.["kind"] !== EXPORT_KIND) throw refuse('this is not a file from "slipway export"');
    if (record["format"] !== EXPORT_FORMAT) {
      const found = JSON.stringify(record["format"]);
      throw refuse(
        `it has format ${found}, and this release reads ${EXPORT_FORMAT}; upgrade Slipway`,
      );
    }
    const { data } = header.safeParse(record);
    if (!data) throw refuse("the header has been changed");
    return data;
  }
  throw new CliError(`${path} is empty`);
}

async function* rowsOf(path: string, keys: ExportKeys): AsyncGenerator<ArchivedRow, Trailer> {
  const isIntact = keys.verifier();
  let end: Trailer | undefined;
  let last = 0;
  for await (const { number, text } of linesOf(path)) {
    const refuse = (why: string): CliError => new CliError(`${path}:${number}: ${why}`);
    if (end) throw refuse("there is more after the end of the export");
    const record = parseObject(text);
    if (!record) throw refuse("this line is cut short, or damaged");
    if (!isIntact(text)) throw refuse("this line has been changed, or one before it is missing");
    if ("end" in record) end = trailer.parse(record);
    else if (last > 0) yield keys.open(record);
    last = number;
  }
  if (end) return end;
  throw new CliError(`${path}:${last}: the file is cut short after this line`);
}

/** The lines that are not blank, whatever line endings and encoding a copy has given the file. */
async function* linesOf(path: string): AsyncGenerator<Line> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = "";
  let number = 0;
  try {
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(encodingOf(chunk));
      const texts = decoder.decode(chunk, { stream: true }).split("\n");
      texts[0] = rest + texts[0];
      rest = texts.pop() ?? "";
      for (const text of texts) {
        number += 1;
        if (text.trim()) yield { number, text: text.trim() };
      }
      if (rest.length > LONGEST_LINE) {
        throw new CliError(`${path}:${number + 1}: this line is longer than any in an export`);
      }
    }
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new CliError(`cannot read ${path}: ${messageOf(error)}`);
  }
  if (rest.trim()) yield { number: number + 1, text: rest.trim() };
}
