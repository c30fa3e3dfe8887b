import type { Kind } from "../model/kind.ts";
import type { KindCall } from "./routes/route.ts";
import { StatusError } from "./status.ts";

/** Flux looks for these words in an error with any code. A class's own messages may hold them. */
const MEANS_IMMUTABLE = /(?<=is\s)immutable|immutable(?=\sfield)/g;

/**
 * Flux tries each object in a forced dry run. With `spec.force` it takes any 409 or 422 for a field
 * that cannot change, and deletes the object so as to create it again: for a typo, a cluster would
 * go. So such a dry run is refused with 400, which Flux only reports.
 */
export function forbiddingRecreation({ query, target }: KindCall, error: unknown): unknown {
  const isForcedDryRun = query.has("dryRun") && /^(true|1)$/i.test(query.get("force") ?? "");
  if (!isForcedDryRun || !(error instanceof StatusError) || isDisposable(target.kind)) return error;
  const reason = [409, 422].includes(error.status.code) ? "BadRequest" : error.reason;
  const message = error.message.replaceAll(MEANS_IMMUTABLE, "unchangeable");
  return new StatusError(reason, message, error.details);
}

/** Nothing in Azure or in a cluster goes with such an object, and making it again is how it is changed. */
function isDisposable({ group, kind }: Kind): boolean {
  return group === "" || kind.endsWith("Template");
}
