import { hasReached } from "../../../../model/cluster-api/kubernetes-version.ts";
import type { StoredObject } from "../../../../model/object.ts";
import type { Machine } from "../../machine/model.ts";
import { lacksOnlyAddons } from "../../machine/reasons.ts";
import type { Obstacle, Settings } from "../decide/facts.ts";
import { factsOfMachine, obstacleOf, wantedSettings } from "../machines.ts";
import { parseSpec } from "../spec.ts";

/** What the status says of the Machines. */
export interface MachineSummary {
  desired: number;
  replicas: number;
  joined: number;
  ready: number;
  available: number;
  upToDate: number;
  deleting: number;
  /** The lowest version among those that have joined. */
  version: string | undefined;
  /** What the spec asks for that some Machines lack. */
  changes: string[];
  worst: Obstacle | undefined;
}

const CHANGES: Record<keyof Settings, string> = {
  version: "version",
  cluster: "clusterConfiguration",
  machine: "machine template or kubeadm settings",
};

export function summarize(controlPlane: StoredObject, machines: Machine[]): MachineSummary {
  const { spec } = parseSpec(controlPlane);
  const wanted = spec && wantedSettings(spec);
  const differences = machines.map((machine) => (wanted ? changesFor(machine, wanted) : []));
  const joined = machines.filter(({ nodeName }) => nodeName !== undefined);
  const staying = machines.filter(({ isDeleting }) => !isDeleting);
  return {
    desired: spec?.replicas ?? machines.length,
    replicas: machines.length,
    joined: joined.length,
    ready: staying.filter(({ ready }) => ready?.status === "True").length,
    available: staying.filter(({ isAvailable }) => isAvailable).length,
    upToDate: differences.filter((changes) => changes.length === 0).length,
    deleting: machines.length - staying.length,
    version: joined
      .flatMap(({ version }) => version ?? [])
      .toSorted((a, b) => Number(hasReached(a, b)) - Number(hasReached(b, a)))[0],
    changes: [...new Set(differences.flat())],
    worst: machines.flatMap((each) => obstacleOf(each) ?? []).toSorted(byUrgency)[0],
  };
}

/** Lacking only add-ons counts as done, so it is said only when nothing else is left to say. */
export function byUrgency(a: Obstacle, b: Obstacle): number {
  const rank = ({ severity, reason }: Obstacle): number =>
    lacksOnlyAddons(reason) ? 0 : { Info: 1, Warning: 2, Error: 3 }[severity];
  return rank(b) - rank(a);
}

function changesFor(machine: Machine, wanted: Settings): string[] {
  const { settings } = factsOfMachine(machine, wanted);
  const parts = Object.keys(CHANGES) as (keyof Settings)[];
  return parts.filter((part) => settings[part] !== wanted[part]).map((part) => CHANGES[part]);
}
