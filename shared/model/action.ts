import type { z } from "zod";
import type { Stored, StoredObject } from "./object.ts";

export interface ActionRequest<Parameters> {
  id: string;
  /** The caller's name. */
  by: string;
  now: number;
  parameters: Parameters;
}

/** `object` is what to store, and is absent if the request has been taken already. */
export type ActionResult = { object?: StoredObject; message: string } | { refusal: string };

/** Something that an operator may ask of an object without the right to edit it. */
export interface Action<Content = unknown, Parameters = unknown> {
  description: string;
  /** On the commands queue, a later action of the same lane supersedes an earlier one. */
  lane: string;
  parameters: z.ZodType<Parameters>;
  take(object: Stored<Content>, request: ActionRequest<Parameters>): ActionResult;
}
