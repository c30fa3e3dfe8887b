import { readFileSync } from "node:fs";
import { z } from "zod";
import { HOUR, MINUTE, SECOND } from "../../../shared/runtime/clock.ts";

const timeSpan = z
  .string()
  .regex(/^\d\d:\d\d:\d\d$/, "must be hh:mm:ss")
  .transform((text) => {
    const [hours = 0, minutes = 0, seconds = 0] = text.split(":").map(Number);
    return hours * HOUR + minutes * MINUTE + seconds * SECOND;
  });

const http = z.object({ routePrefix: z.string().default("api") });

const serviceBus = z.object({
  autoCompleteMessages: z.literal(true, "the local host supports only true").default(true),
  maxConcurrentCalls: z.int().positive().default(16),
  maxAutoLockRenewalDuration: timeSpan.prefault("00:05:00"),
});

const hostJson = z.object({
  functionTimeout: timeSpan.prefault("00:30:00"),
  extensions: z
    .object({ http: http.prefault({}), serviceBus: serviceBus.prefault({}) })
    .prefault({}),
});

/** With the real host's defaults, and durations in milliseconds. */
export type HostJson = z.infer<typeof hostJson>;

export function readHostJson(path: string): HostJson {
  const { data, error } = hostJson.safeParse(JSON.parse(readFileSync(path, "utf8")));
  if (error) throw new Error(`${path} is not valid:\n${z.prettifyError(error)}`);
  return data;
}
