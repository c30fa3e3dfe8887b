import type { z } from "zod";
import type { Stored, StoredObject } from "./object.ts";

export interface ActionRequest<Parameters> {
  id: string;
  /** The caller's name. */
  by: string;
  now: number;
  parameters: Parameters;
}

/** `object` is what to store, and is absent if the object already holds this request. */
export type ActionResult = { object?: StoredObject; message: string } | { refusal: string };

/** Something that an operator may ask of an object without the right to edit it. */
export interface Action<Content = unknown, Parameters = unknown> {
  description: string;
  /** The ordering group. On the commands queue, an action supersedes earlier ones of its lane. */
  lane: string;
  parameters: z.ZodType<Parameters>;
  take(object: Stored<Content>, request: ActionRequest<Parameters>): ActionResult;
}
