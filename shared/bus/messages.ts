import { z } from "zod";

export const MESSAGE_FORMAT = 1;

const envelope = z.object({
  format: z.literal(MESSAGE_FORMAT),
  key: z.object({ group: z.string(), kind: z.string(), namespace: z.string(), name: z.string() }),
});

/** A hint that a run has a step to take. The run row says which step. */
export const phaseMessage = envelope.extend({
  uid: z.string(),
  runId: z.string(),
  position: z.int(),
});
export type PhaseMessage = z.infer<typeof phaseMessage>;

/** A hint that an object has changed, and that related objects remain to be woken. */
export const noticeMessage = envelope.extend({ notice: z.string() });
export type NoticeMessage = z.infer<typeof noticeMessage>;

/** A message with no work. It only keeps the instance of its queue's function from going cold. */
export const WARM_UP = { format: MESSAGE_FORMAT, warmUp: true } as const;
const warmUpMessage = z.object({ format: z.literal(MESSAGE_FORMAT), warmUp: z.literal(true) });

export function isWarmUp(body: unknown): boolean {
  return warmUpMessage.safeParse(body).success;
}

export class MalformedMessageError extends Error {
  override readonly name = "MalformedMessageError";
}

export function parseMessage<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const reasons = error.issues.map(
    ({ path, message }) => `${path.join(".") || "body"}: ${message}`,
  );
  throw new MalformedMessageError(reasons.join("; "));
}
