import { z } from "zod";
import { MalformedMessageError, parseMessage } from "../../bus/messages.ts";
import type { Kind } from "../../model/kind.ts";
import { actionsOf } from "../action-call.ts";
import { decodeUtf8, tooLarge } from "../bodies/body.ts";
import { parseJson } from "../bodies/json-body.ts";
import { MAX_BODY_BYTES, nestsTooDeeply } from "../../model/admission/limits.ts";
import { badField, badRequest, tooDeep } from "../status.ts";

/** The queue, and the function that serves it. */
export const COMMANDS = "commands";
/** The format of commands and replies. It is public, so it is versioned apart from internal messages. */
export const COMMAND_FORMAT = 1;

/** Only the fields that identify the object. Admission checks the rest. */
const objectIdentity = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), uid: z.string().nullish() }),
});

/** Every kind takes these. A kind's `actions` add more. */
const COMMON_ACTIONS = ["apply", "delete", "reconcile"];

const command = z.strictObject({
  format: z.literal(COMMAND_FORMAT),
  action: z.string(),
  object: objectIdentity,
  parameters: z.record(z.string(), z.unknown()).nullish(),
});

export type Command = z.infer<typeof command>;

/** Throws a StatusError, which names fields but quotes no value: the body may be a Secret. */
export function parseCommand(body: Uint8Array, kinds: readonly Kind[]): Command {
  if (body.length > MAX_BODY_BYTES) throw tooLarge(MAX_BODY_BYTES);
  const value = parseJson(decodeUtf8(body));
  if (nestsTooDeeply(value)) throw tooDeep();
  const kindActions = kinds.flatMap(actionsOf).map(([name]) => name);
  try {
    const schema = command.extend({ action: z.enum([...COMMON_ACTIONS, ...kindActions]) });
    const { action, parameters } = parseMessage(schema, value);
    if (parameters && COMMON_ACTIONS.includes(action)) {
      throw badField(["parameters"], `${action} takes none; remove them`);
    }
  } catch (error) {
    throw error instanceof MalformedMessageError ? badRequest(error.message) : error;
  }
  // Not the schema's copy, which drops keys such as __proto__ that admission refuses by name.
  return value as Command;
}
