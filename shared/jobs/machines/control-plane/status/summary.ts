import type { StoredObject } from "../../../../model/object.ts";
import type { Machine } from "../../machine/model.ts";
import type { State } from "../../machine/state.ts";
import { countMachines, worstMachine, type MachineCounts } from "../../machine/summary.ts";
import { changesFor, wantedSettings } from "../machines.ts";
import { parseSpec } from "../spec.ts";

/** What the status says of the Machines. */
export interface MachineSummary {
  counts: MachineCounts;
  desired: number;
  upToDate: number;
  /** The lowest version among the Machines that have joined. */
  version: string | undefined;
  /** What the spec asks for that some Machines lack. */
  changes: string[];
  worst: State | undefined;
}

export function summarize(controlPlane: StoredObject, machines: Machine[]): MachineSummary {
  const { spec } = parseSpec(controlPlane);
  const wanted = spec && wantedSettings(spec);
  const differences = machines.map((machine) => (wanted ? changesFor(machine, wanted) : []));
  return {
    counts: countMachines(machines),
    desired: spec?.replicas ?? machines.length,
    upToDate: differences.filter((changes) => changes.length === 0).length,
    version: countMachines(machines.filter(({ nodeName }) => nodeName)).versions[0]?.version,
    changes: [...new Set(differences.flat())],
    worst: worstMachine(machines),
  };
}
