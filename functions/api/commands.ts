import { COMMANDS } from "../../shared/api/commands/command.ts";
import { readTriggerMetadata } from "../../shared/api/commands/trigger-metadata.ts";
import { slipway } from "../app.ts";
import { deadLetter, peek } from "../locked-message.ts";
import { onQueueBytes } from "../triggers.ts";

onQueueBytes(COMMANDS, async (body, context) => {
  const { triggerMetadata = {} } = context;
  const facts = await readTriggerMetadata(triggerMetadata, (sequence) => peek(COMMANDS, sequence));
  const rejection = await slipway.receiveCommand({ ...facts, body });
  if (rejection) await deadLetter(context, rejection);
});
