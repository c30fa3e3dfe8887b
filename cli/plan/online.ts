import { MAX_BODY_BYTES } from "../../shared/model/admission/limits.ts";
import type { Plan } from "../../shared/model/preview.ts";
import type { Drafts } from "../apply/drafts.ts";
import { connectAndReview } from "../apply/review.ts";
import { explainStandalone, hasEffect } from "../apply/standalone.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import type { Terminal } from "../terminal.ts";
import { itemsFor, locateRefusal } from "./items.ts";

/** Asks the server, after the same checks and dry runs as apply makes. */
export async function planOnline(
  input: Drafts,
  { kubeconfig, timeout }: { kubeconfig?: string; timeout: number },
  terminal: Terminal,
): Promise<Plan> {
  const { client, writes } = await connectAndReview(kubeconfig, input, terminal, "plan");
  const edits = writes.flatMap(({ edit }) => edit ?? []);
  const list = { apiVersion: "v1", kind: "List", items: itemsFor(input.drafts, edits) };
  checkSize(list);
  try {
    const plan = await client.plan(list, { timeout });
    for (const { edit, live } of writes) {
      if (edit && hasEffect(edit, live)) terminal.note(explainStandalone(edit, "would be"));
    }
    return plan;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    throw locateRefusal(input.drafts, error.message, error.causes);
  }
}

/** Objects are planned together, so a list that was sent in parts could get a wrong plan. */
function checkSize(list: object): void {
  const size = Buffer.byteLength(JSON.stringify(list));
  if (size <= MAX_BODY_BYTES) return;
  throw new CliError(
    `these objects come to ${Math.ceil(size / 1024)} KiB, and one plan takes at most ` +
      `${MAX_BODY_BYTES / 1024} KiB. Plan fewer clusters at a time, each with all of its objects.`,
  );
}
