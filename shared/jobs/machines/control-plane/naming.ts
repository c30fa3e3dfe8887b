import { randomInt } from "node:crypto";
import { compileTemplate, TemplateError } from "../../../go-template/template.ts";
import { isName } from "../../../model/admission/metadata.ts";

const DEFAULT_TEMPLATE = "{{ .kubeadmControlPlane.name }}-{{ .random }}";
/** Kubernetes' alphabet for generated names, which spells no words. */
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
const RANDOM_LENGTH = 5;
/** A Machine's name becomes its host name. */
const MAX_LENGTH = 63;

interface Names {
  cluster: string;
  controlPlane: string;
}

export function newMachineName(template: string | undefined, names: Names): string {
  const letters = Array.from({ length: RANDOM_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]);
  return machineName(template, names, letters.join(""));
}

/** Why a naming template cannot be used, if it cannot. */
export function faultOfNaming(template: string, names: Names): string | undefined {
  try {
    const [one = "", other] = ["bbbbb", "22222"].map((each) => machineName(template, names, each));
    if (one === other) return "must use {{ .random }}, so that each Machine has its own name";
    if (isName(one)) return undefined;
    return `gives ${JSON.stringify(one)}, but a name has only lowercase letters, digits, and inner hyphens and dots`;
  } catch (error) {
    if (error instanceof TemplateError) return error.message;
    throw error;
  }
}

function machineName(template: string | undefined, names: Names, random: string): string {
  const name = compileTemplate(template || DEFAULT_TEMPLATE)
    .render({
      cluster: { name: names.cluster },
      kubeadmControlPlane: { name: names.controlPlane },
      random,
    })
    .trim();
  return name.length <= MAX_LENGTH ? name : name.slice(0, MAX_LENGTH - RANDOM_LENGTH) + random;
}
