import type { Condition } from "../model/condition.ts";
import type { StoredObject } from "../model/object.ts";
import type { Preview } from "../model/preview.ts";
import type { Problem } from "../model/problem.ts";
import type { ConditionUpdate } from "./conditions.ts";
import type { ObjectReader, Phase, PreviewContext, RunCause } from "./pipeline.ts";

/** A phase and conditions that one job adds to the pipeline of another job's kind. */
export interface PipelinePart<Services, State = unknown> {
  /** Its state is stored in the host's checkpoint, under the phase's name. */
  phase: Phase<Services, State>;
  /** Default: every object whose job hosts parts. */
  appliesTo?(object: StoredObject): boolean;
  /** Every condition that `report` can give. */
  conditionTypes: readonly Condition["type"][];
  /** The fields of the status that go when the part no longer applies. */
  statusFields: readonly string[];
  /** Why a create or an edit of the object is refused. */
  problems?(
    written: StoredObject,
    previous: StoredObject | undefined,
    objects: ObjectReader,
  ): Promise<Problem[]>;
  /** For whoever edits the object. */
  warnings?(
    edited: StoredObject,
    previous: StoredObject,
    objects: ObjectReader,
  ): Promise<Problem[]>;
  /** The phase also runs, first, while the object is being deleted. */
  runsInDeletion?: boolean;
  newState(): State;
  /** Marks what must be read again. Called at the start of each run that is not a follow-up. */
  refresh(state: State, cause: RunCause): void;
  /** Reads what the report needs of other objects into the state. */
  observe?(object: StoredObject, state: State, objects: ObjectReader): Promise<void>;
  /** Pure. The conditions count towards the object's Ready, and the fields join its status. */
  report(state: State, object: StoredObject): PartReport;
  /** What the part, and the jobs that it sets going, would do in Azure. */
  preview?(context: PreviewContext<Services, unknown>): Promise<Preview>;
}

export interface PartReport {
  /** Each replaces the host's condition of the same type, if it has one. */
  conditions: ConditionUpdate[];
  /** Conditions that do not count towards Ready. */
  notices?: ConditionUpdate[];
  status?: object;
}

/** The checkpoint of a job that hosts parts. */
export interface PartStates {
  parts?: Record<string, unknown>;
}

export function stateOf<State>(part: PipelinePart<never, State>, checkpoint: PartStates): State {
  checkpoint.parts ??= {};
  return (checkpoint.parts[part.phase.name] ??= part.newState()) as State;
}

/** The part's phase, as a phase of its host's pipeline. */
export function hostedPhase<Services>(
  part: PipelinePart<Services>,
): Phase<Services, PartStates> & { isHosted: true } {
  const { phase } = part;
  return {
    name: phase.name,
    isHosted: true,
    run: (context) => phase.run({ ...context, checkpoint: stateOf(part, context.checkpoint) }),
    dueAt: (checkpoint) => phase.dueAt(stateOf(part, checkpoint)),
    isNeeded: (checkpoint) => phase.isNeeded?.(stateOf(part, checkpoint)) ?? true,
  };
}
