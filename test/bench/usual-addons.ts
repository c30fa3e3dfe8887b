import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import type { Manifest } from "../../shared/model/object.ts";

/** By which the add-ons select a Cluster. */
export const ADDON_LABELS = { cni: "calico", "cloud-provider": "azure" };

/** Calico and cloud-provider-azure, with the example's variables at their defaults. */
export function usualAddons() {
  const text = readFileSync(new URL("../../examples/addons.yaml", import.meta.url), "utf8");
  const documents = parseAllDocuments(text.replace(/\$\{\w+:=(.*?)\}/g, "$1"));
  return documents.map((document) => document.toJS() as Manifest);
}
