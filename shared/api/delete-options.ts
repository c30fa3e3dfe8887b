import { z } from "zod";
import { OBJECT_FORMATS, readBody } from "./body.ts";
import { badField } from "./status.ts";
import type { Preconditions } from "./writes.ts";

const NO_ORPHANS =
  'must be "Background" or "Foreground"; to keep what the object made, annotate it slipway.dev/deletion-policy=orphan';

const deleteOptions = z.strictObject({
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  // Nothing here runs in a pod, so there is no grace to give.
  gracePeriodSeconds: z.int().nullish(),
  propagationPolicy: z.enum(["Background", "Foreground"], NO_ORPHANS).nullish(),
  preconditions: z
    .strictObject({ uid: z.string().optional(), resourceVersion: z.string().optional() })
    .nullish(),
  dryRun: z.array(z.literal("All")).nullish(),
});

/** Kubernetes' DeleteOptions, which a DELETE may carry as its body. */
export async function readDeleteOptions(
  request: Request,
): Promise<{ preconditions: Preconditions; dryRun: boolean }> {
  const body = await readBody(request, OBJECT_FORMATS, { optional: true });
  const { data, error } = deleteOptions.safeParse(body);
  const [issue] = error?.issues ?? [];
  if (issue) throw badField(issue.path.map(String), issue.message);
  return { preconditions: data?.preconditions ?? {}, dryRun: Boolean(data?.dryRun?.length) };
}
