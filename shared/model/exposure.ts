import type { StoredObject } from "./object.ts";

/** A write by which its author could get at the Secrets of a namespace, without reading them. */
export interface Exposure {
  namespace: string;
  /** How, as a clause about the object: "can shape the machines of Cluster a/b". */
  how: string;
}

/** The first exposure of a write, among the namespaces whose Secrets its author may not read. */
export type FindExposure = (
  write: { next: StoredObject; previous: StoredObject | undefined },
  mayReadSecrets: (namespace: string) => boolean,
) => Promise<Exposure | undefined>;
