import { z } from "zod";
import { MalformedMessageError, parseMessage } from "../../bus/messages.ts";
import type { Kind } from "../../model/kind.ts";
import { actionsOf } from "../action-call.ts";
import { parseJson } from "../bodies/json-body.ts";
import { MAX_BODY_BYTES, nestsTooDeeply } from "../../model/admission/limits.ts";
import { badField, badRequest, StatusError, tooDeep } from "../status.ts";

/** The queue, and the function that serves it. */
export const COMMANDS = "commands";
/** Of commands and replies. It is a public contract, so it moves apart from our own messages'. */
export const COMMAND_FORMAT = 1;

/** Only what says which object is meant. The rest is for admission to judge. */
const named = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), uid: z.string().nullish() }),
});

/** What any kind takes. The other actions are a kind's own. */
const COMMON_ACTIONS = ["apply", "delete", "reconcile"];

const command = z.strictObject({
  format: z.literal(COMMAND_FORMAT),
  action: z.string(),
  object: named,
  parameters: z.record(z.string(), z.unknown()).nullish(),
});

export type Command = z.infer<typeof command>;

/** Throws a StatusError, which names fields but quotes no value: the body may be a Secret. */
export function parseCommand(body: Uint8Array, kinds: readonly Kind[]): Command {
  if (body.length > MAX_BODY_BYTES) {
    const message = `the body is larger than ${MAX_BODY_BYTES / 2 ** 20} MiB`;
    throw new StatusError("RequestEntityTooLarge", message);
  }
  const value = parseJson(decode(body));
  if (nestsTooDeeply(value)) throw tooDeep();
  const own = kinds.flatMap(actionsOf).map(([name]) => name);
  try {
    const schema = command.extend({ action: z.enum([...COMMON_ACTIONS, ...own]) });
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

function decode(body: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(body);
  } catch {
    throw badRequest("the body is not UTF-8 text");
  }
}
