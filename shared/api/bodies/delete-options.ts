import { z } from "zod";
import type { Problem } from "../../model/problem.ts";
import { OBJECT_FORMATS, readBody } from "./body.ts";
import type { Preconditions } from "../preconditions.ts";
import { writeOptionsOf } from "../query.ts";
import { parseOrRefuse } from "../status.ts";

const HOW_TO_KEEP =
  "to keep what it made in Azure, annotate it slipway.dev/deletion-policy=orphan. An object that it owns can be kept by removing the reference between them first, unless a topology made that object";
const NO_ORPHANS = `must be "Background" or "Foreground"; ${HOW_TO_KEEP}`;

const NOT_IN_FOREGROUND = {
  path: ["propagationPolicy"],
  message: "objects that name this one in ownerReferences are deleted after it, not before",
};

export const DELETE_PARAMETERS = ["dryRun", "gracePeriodSeconds", "propagationPolicy"];

const deleteOptions = z.strictObject({
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  // Nothing here runs in a pod, so a grace period is accepted and ignored.
  gracePeriodSeconds: z.int().nullish(),
  propagationPolicy: z.enum(["Background", "Foreground"], NO_ORPHANS).nullish(),
  // What older clients send in place of a policy.
  orphanDependents: z.literal(false, `must be false; ${HOW_TO_KEEP}`).nullish(),
  preconditions: z
    .strictObject({ uid: z.string().optional(), resourceVersion: z.string().optional() })
    .nullish(),
  dryRun: z.array(z.literal("All")).nullish(),
});

/** Kubernetes' DeleteOptions, which a DELETE may carry in its query or as its body. */
export async function readDeleteOptions(
  request: Request,
  query: URLSearchParams,
): Promise<{ preconditions: Preconditions; dryRun: boolean; warnings: Problem[] }> {
  const body = parseOrRefuse(
    deleteOptions,
    await readBody(request, OBJECT_FORMATS, { optional: true }),
  );
  const policies = query.getAll("propagationPolicy");
  for (const propagationPolicy of policies) parseOrRefuse(deleteOptions, { propagationPolicy });
  return {
    preconditions: body.preconditions ?? {},
    dryRun: Boolean(writeOptionsOf(query).dryRun || body.dryRun?.length),
    warnings: [body.propagationPolicy, ...policies].includes("Foreground")
      ? [NOT_IN_FOREGROUND]
      : [],
  };
}
