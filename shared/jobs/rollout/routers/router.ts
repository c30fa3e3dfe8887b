import type { Blocked } from "../../../engine/blocked.ts";
import type { KubeClient } from "../../../kube/client.ts";
import type { Findings } from "../../../model/kind.ts";
import type { Implementation } from "../implementations.ts";

/** The two Services that traffic is split between. */
export interface Backends {
  namespace: string;
  stableService: string;
  canaryService: string;
}

/** In percent. Whatever is left goes to backends that the Rollout does not know. */
export interface Shares {
  stable: number;
  canary: number;
}

/** One object in the workload cluster that splits traffic, as it was when it was read. */
export interface TrafficSplit {
  /** Its kind and name, for messages. */
  label: string;
  shares: Shares;
  /** Whether it is exactly as `setWeight` would leave it. */
  hasWeight(weight: number): boolean;
  /**
   * Gives the canary this percentage, and returns the split as read back. It makes one write, since
   * the gate is checked once for each call. It fails with 409 if the object changed after the read.
   */
  setWeight(weight: number): Promise<TrafficSplit>;
}

/** Reads and writes weights. Which weight is safe, and when, is decided in cluster/traffic.ts. */
export interface TrafficRouter<Config = unknown> extends Implementation<Config> {
  /** Its config is under `trafficRouting.plugins`, and not directly under `trafficRouting`. */
  isPlugin: boolean;
  /** What messages call the objects that it writes. */
  noun: string;
  /** How long traffic may still follow the old weights after a write, in milliseconds. */
  lag: number;
  /** The field of its config that names those objects. */
  namesField: string;
  names(config: Config): string[];
  /** Paths start at its config. */
  validate(config: Config, namespace: string | undefined): Findings;
  /** A Blocked stands for each object that is missing or cannot be used. */
  read(config: Config, backends: Backends, client: KubeClient): Promise<(TrafficSplit | Blocked)[]>;
}
