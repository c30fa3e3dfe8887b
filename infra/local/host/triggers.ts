import { z } from "zod";
import type { Environment } from "../../../shared/runtime/settings.ts";
import { messageOf } from "../../../shared/runtime/log.ts";
import type { AppFunction } from "./functions-core.ts";

const UNSUPPORTED = "is not supported by the local host";

function triggerSchema(environment: Environment): z.ZodType<Trigger> {
  const setting = (name: string): string => {
    const value = environment[name];
    if (!value) throw new Error(`the setting ${name} is not set`);
    return value;
  };
  const expanded = z
    .string()
    .transform((text) => text.replace(/%([^%]+)%/g, (_, name: string) => setting(name)));

  return z.discriminatedUnion(
    "type",
    [
      z.object({
        type: z.literal("httpTrigger"),
        route: expanded.optional(),
        methods: z.array(z.string().toUpperCase()),
        authLevel: z.literal("anonymous", UNSUPPORTED),
      }),
      z.object({
        type: z.literal("serviceBusTrigger"),
        queueName: expanded,
        connection: expanded.transform(setting),
        dataType: z.literal("binary", UNSUPPORTED).optional(),
        cardinality: z.literal("one", UNSUPPORTED).optional(),
        isSessionsEnabled: z.literal(false, UNSUPPORTED).optional(),
        autoCompleteMessages: z.literal(true, UNSUPPORTED).optional(),
      }),
      z.object({
        type: z.literal("timerTrigger"),
        schedule: expanded,
        runOnStartup: z.boolean().default(false),
      }),
    ],
    UNSUPPORTED,
  );
}

/** With `%SETTING%` expanded, and `connection` replaced by the setting that it names. */
export type Trigger =
  | { type: "httpTrigger"; route?: string | undefined; methods: string[] }
  | { type: "serviceBusTrigger"; queueName: string; connection: string; dataType?: "binary" }
  | { type: "timerTrigger"; schedule: string; runOnStartup: boolean };

/** Refuses any binding that would work on Azure and do nothing here. */
export function triggerOf({ name, bindings }: AppFunction, environment: Environment): Trigger {
  try {
    const [trigger, ...others] = Object.values(bindings);
    const extra = others.find(({ type }) => type !== "http");
    if (extra) throw new Error(`a ${extra.type} binding ${UNSUPPORTED}`);

    const { data, error } = triggerSchema(environment).safeParse(trigger);
    if (!error) return data;
    const problems = error.issues.map(({ path: [field], message }) => {
      return `${String(field)} ${JSON.stringify(trigger?.[String(field)])} ${message}`;
    });
    throw new Error(problems.join("; "));
  } catch (cause) {
    throw new Error(`function "${name}": ${messageOf(cause)}`, { cause });
  }
}
