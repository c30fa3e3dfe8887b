import { createHash } from "node:crypto";
import type { StoredObject } from "../../../../shared/model/object.ts";
import type { CapzNetwork } from "../network.ts";
import type { Admin, CapzCloud, Kube } from "./cloud.ts";
import type { Authorities } from "./secrets.ts";

/** An object whose fields a fixture reads and writes freely. */
export type SourceObject = StoredObject & Record<"spec" | "status", ReturnType<typeof JSON.parse>>;

/** A cluster that is being built. */
export interface Site extends CapzCloud {
  network: CapzNetwork;
  authorities: Authorities;
  admin: Admin;
  kube: Kube;
  /** All that the management cluster holds of it so far. */
  objects: StoredObject[];
  /** The NAT rules' ports that are taken. */
  sshPorts: number[];
}

/** As `generateName` gives, but always the same for one seed. */
export function generatedName(stem: string, seed: string | number) {
  const alphabet = "bcdfghjklmnpqrstvwxz2456789";
  const bytes = createHash("sha256").update(`${stem}/${seed}`).digest().subarray(0, 5);
  return `${stem}-${[...bytes].map((byte) => alphabet[byte % alphabet.length]).join("")}`;
}

export function referenceTo({ apiVersion, kind, metadata: { name } }: StoredObject) {
  return { apiGroup: apiVersion.split("/")[0], kind, name };
}
