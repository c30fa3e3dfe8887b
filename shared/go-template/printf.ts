import { excerpt, Fault } from "./fault.ts";
import { type Budget, checkLength } from "./limits.ts";
import { exponential, general, quote, type Scalar, show } from "./print.ts";
import { describe, isNil, type Value } from "./values.ts";

const DIRECTIVE = /%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[(\d+)\])?(.?)/gsu;
const BASES: Record<string, number> = { d: 10, v: 10, b: 2, o: 8, x: 16, X: 16 };
const PREFIXES: Record<string, string> = { b: "0b", o: "0", x: "0x", X: "0x" };
const MOST_DECIMALS = 60;

interface Directive {
  flags: string;
  width: number;
  precision: number | undefined;
  verb: string;
}

/** Go's Sprintf, except that a mismatch is an error, where Go would print `%!d(string=a)`. */
export function printf(format: string, values: Value[], budget: Budget): string {
  let output = "";
  let copied = 0;
  let next = 0;
  let reordered = false;
  for (const match of format.matchAll(DIRECTIVE)) {
    const [whole, flags = "", width, precision, position, verb = ""] = match;
    budget.spend();
    output += format.slice(copied, match.index);
    copied = match.index + whole.length;
    if (verb === "%") {
      output += "%";
      continue;
    }
    if (position) {
      next = Number(position) - 1;
      reordered = true;
    }
    const value = values[next];
    if (!(next in values) || (isNil(value) && verb !== "v")) {
      throw new Fault(`there is no value for ${excerpt(whole)}`);
    }
    next += 1;
    const digits = precision === undefined ? undefined : Number(precision);
    const directive = { flags, width: Number(width), precision: digits, verb };
    checkLength(Math.max(directive.width, digits ?? 0));
    output += isNil(value)
      ? pad("<nil>", directive)
      : show(value, budget, (scalar) => formatScalar(scalar, directive));
    checkLength(output.length);
  }
  if (!reordered && next < values.length) {
    throw new Fault(`the format uses ${next} of its ${values.length} values`);
  }
  return output + format.slice(copied);
}

function formatScalar(value: Scalar, directive: Directive): string {
  const { flags, verb } = directive;
  let text: string | undefined;
  if (typeof value === "number") text = formatNumber(value, directive);
  else if (typeof value !== "boolean") text = formatText(String(value), directive);
  else if (verb === "t" || verb === "v") text = String(value);
  if (text === undefined || (flags.includes("#") && !(verb in PREFIXES))) {
    throw new Fault(`%${flags}${verb} cannot print ${describe(value)}`);
  }
  return pad(text, directive);
}

function formatText(whole: string, { flags, verb, precision }: Directive): string | undefined {
  if (/[+# ]/.test(flags) && verb !== "s" && verb !== "v") return undefined;
  if (verb === "x" || verb === "X") {
    const hex = Buffer.from(whole).subarray(0, precision).toString("hex");
    return verb === "X" ? hex.toUpperCase() : hex;
  }
  const text =
    precision === undefined
      ? whole
      : Array.from(whole.slice(0, precision * 2))
          .slice(0, precision)
          .join("");
  if (verb === "q") return quote(text);
  return verb === "s" || verb === "v" ? text : undefined;
}

function formatNumber(value: number, directive: Directive): string | undefined {
  const { flags, width, precision, verb } = directive;
  if ((precision ?? 0) > MOST_DECIMALS) throw new Fault(`a precision is at most ${MOST_DECIMALS}`);
  const size = Math.abs(value);
  const base = Number.isSafeInteger(size) ? BASES[verb] : undefined;
  const sign = signOf(value, directive);
  const zeroed = flags.includes("0") && !flags.includes("-") ? width - sign.length : 0;
  const text = base
    ? formatInteger(size, base, precision ?? Math.max(zeroed, 1), directive)
    : formatFloat(size, directive)?.padStart(zeroed, "0");
  if (text === undefined) return undefined;
  return flags.includes("-") ? sign + text : (sign + text).padStart(width);
}

function signOf(value: number, { flags, verb }: Directive): string {
  if (value < 0) return "-";
  if (flags.includes("+") && verb !== "v") return "+";
  return flags.includes(" ") ? " " : "";
}

function formatInteger(size: number, base: number, least: number, directive: Directive): string {
  const { flags, verb } = directive;
  const digits = (size === 0 ? "" : size.toString(base)).padStart(least, "0");
  const prefixed = flags.includes("#") && !(verb === "o" && digits.startsWith("0"));
  const text = (prefixed ? (PREFIXES[verb] ?? "") : "") + digits;
  return verb === "X" ? text.toUpperCase() : text;
}

function formatFloat(size: number, { verb, precision }: Directive): string | undefined {
  if (verb === "f" || verb === "F") return fixed(size, precision ?? 6);
  if (verb === "e") return exponential(size, precision ?? 6);
  if (verb !== "g" && verb !== "v") return undefined;
  if (precision === undefined) return general(size);
  const digits = Math.max(precision, 1);
  return general(Number(size.toPrecision(digits)), digits);
}

/** Go rounds an exact half to the even digit, where toFixed rounds it up. */
function fixed(size: number, decimals: number): string {
  if (size >= 1e21 && Number.isFinite(size)) {
    return BigInt(size).toString() + (0).toFixed(decimals).slice(1);
  }
  // oxlint-disable-next-line oxc/number-arg-out-of-range -- the limit is 100 since ES2018
  const exact = size.toFixed(100);
  const cut = exact.indexOf(".") + 1 + decimals;
  const kept = exact.slice(0, cut).replace(/\.$/, "");
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept) ? kept : size.toFixed(decimals);
}

function pad(text: string, { flags, width }: Directive): string {
  if (text.length >= width * 2) return text;
  const room = Math.max(0, width - text.replaceAll(/[\u{10000}-\u{10ffff}]/gu, " ").length);
  if (flags.includes("-")) return text + " ".repeat(room);
  return (flags.includes("0") ? "0" : " ").repeat(room) + text;
}
