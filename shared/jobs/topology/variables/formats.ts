import { isIP, isIPv4, isIPv6 } from "node:net";
import { z } from "zod";

type Check = (text: string) => boolean;

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;
const DURATION_PART = /\d{1,19}(\.\d{1,19})? ?(ns|us|µs|ms|s|m|h|d|w)/g;

function by(schema: z.ZodType): Check {
  return (text) => schema.safeParse(text).success;
}

function isCidr(text: string): boolean {
  const [, address = "", length] = /^([^/]+)\/(\d{1,3})$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(length) <= (isIPv4(address) ? 32 : 128);
}

function isHostname(text: string): boolean {
  return text.length <= 255 && text.split(".").every((label) => LABEL.test(label));
}

function isDuration(text: string): boolean {
  return text === "0" || (/\d/.test(text) && /^[-+]?$/.test(text.replace(DURATION_PART, "")));
}

const isDateTime = by(z.iso.datetime({ offset: true }));

/** The formats of strings that are enforced. */
export const FORMATS: ReadonlyMap<string, Check> = new Map<string, Check>([
  ["byte", by(z.base64())],
  ["cidr", isCidr],
  ["date", by(z.iso.date())],
  ["date-time", isDateTime],
  ["datetime", isDateTime],
  ["duration", isDuration],
  ["email", (text) => /^[^\s@]+@[^\s@]+$/.test(text)],
  ["hostname", isHostname],
  ["ipv4", isIPv4],
  ["ipv6", isIPv6],
  ["mac", (text) => /^[\da-f]{2}([:-][\da-f]{2}){5}$/i.test(text)],
  ["uri", (text) => text.startsWith("/") || URL.canParse(text)],
  ["uuid", by(z.guid())],
  ["uuid4", by(z.uuidv4())],
]);

/** Formats that only describe a value. */
export const DESCRIPTIVE_FORMATS = new Set(["password", "int32", "int64", "float", "double"]);
