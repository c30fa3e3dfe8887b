import { parseGoYaml, YamlError } from "../../../model/json/go-yaml.ts";
import { excerpt } from "../../../runtime/text.ts";

/** Shorter values are too likely to be ordinary words of the message. */
const MIN_LENGTH = 6;
const SECRET_NAME = /pass|secret|token|key|credential|auth/i;
const MAX_QUOTED_LENGTH = 600;

/** Helm's error, without the chart's values, which it may quote and any of which may be a password. */
export function maskValues(message: string, valuesYaml: string): string {
  const values = valuesIn(parseOrSkip(valuesYaml), false);
  const forms = values.flatMap((value) => [
    value,
    JSON.stringify(value).slice(1, -1),
    Buffer.from(value).toString("base64"),
    ...value.split("\n").filter((line) => line.length >= MIN_LENGTH),
  ]);
  let masked = message;
  for (const form of forms.toSorted((a, b) => b.length - a.length)) {
    masked = masked.replaceAll(form, "\0");
  }
  return excerpt(masked.replaceAll("\0", "[value]"), MAX_QUOTED_LENGTH);
}

function valuesIn(value: unknown, isSecret: boolean): string[] {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([name, inner]) =>
      valuesIn(inner, isSecret || SECRET_NAME.test(name)),
    );
  }
  if (typeof value !== "string" && typeof value !== "number") return [];
  const text = String(value);
  return text.length >= (isSecret ? 3 : MIN_LENGTH) ? [text] : [];
}

function parseOrSkip(text: string): unknown {
  try {
    return parseGoYaml(text);
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}
