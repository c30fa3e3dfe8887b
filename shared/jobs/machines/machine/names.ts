import { createHash, randomBytes } from "node:crypto";
import { Blocked } from "../../../engine/blocked.ts";
import { compileTemplate, TemplateError } from "../../../go-template/template.ts";
import { isName } from "../../../model/admission/metadata.ts";

/** A Machine's name is its host's name, and a label's value. */
const MAX_LENGTH = 63;
const SUFFIX_LENGTH = 5;
/** Kubernetes' alphabet for generated names, which has no vowels and so spells no words. */
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";

/** What a naming template can refer to beside `.random`, such as `{ cluster: { name } }`. */
export type NamingData = Record<string, { name: string }>;

/** Five characters: random, or always the same for one seed. */
export function nameSuffix(seed?: string): string {
  const bytes = seed ? createHash("sha256").update(seed).digest() : randomBytes(SUFFIX_LENGTH);
  const letters = [...bytes].map((byte) => ALPHABET[byte % ALPHABET.length]);
  return letters.slice(0, SUFFIX_LENGTH).join("");
}

export function withSuffix(stem: string, suffix: string): string {
  return `${stem.slice(0, MAX_LENGTH - SUFFIX_LENGTH - 1).replace(/[.-]+$/, "")}-${suffix}`;
}

/** A new name from a naming template. Throws Blocked if `namingProblem` has one. */
export function newMachineName(template: string, data: NamingData): string {
  const problem = namingProblem(template, data);
  if (problem) throw new Blocked("InvalidSpec", `the naming template ${problem}`);
  return render(template, data, nameSuffix());
}

/** Why a naming template cannot name Machines, if it cannot. */
export function namingProblem(template: string, data: NamingData): string | undefined {
  try {
    const [one = "", other] = ["bbbbb", "ccccc"].map((random) => render(template, data, random));
    if (one === other) return "must contain {{ .random }}, so that each Machine has its own name";
    if (isName(one)) return undefined;
    return `gives ${JSON.stringify(one)}, but a name has only lowercase letters, digits, and inner hyphens and dots`;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return `cannot be rendered: ${error.message}`;
  }
}

/** An object's name as a label's value. One that is too long is hashed, as Cluster API does. */
export function labelValueOf(name: string): string {
  if (name.length <= MAX_LENGTH) return name;
  return `hash_${createHash("sha256").update(name).digest("hex").slice(0, 16)}_z`;
}

function render(template: string, data: NamingData, random: string): string {
  const name = compileTemplate(template)
    .render({ ...data, random })
    .trim();
  return name.length <= MAX_LENGTH ? name : withSuffix(name, random);
}
