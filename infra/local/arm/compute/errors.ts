import { z } from "zod";
import { ArmError } from "../errors.ts";

/** Unlike the network provider, Compute sends no `details`, and may name the field at fault. */
export function computeError(
  status: number,
  code: string,
  message: string,
  target?: string,
): ArmError {
  return new ArmError(status, { code, message, target });
}

export function invalidParameter(target: string, message: string): ArmError {
  return computeError(400, "InvalidParameter", message, target);
}

export function notAllowed(message: string): ArmError {
  return computeError(409, "OperationNotAllowed", message);
}

export function changeNotAllowed(target: string): ArmError {
  return computeError(409, "PropertyChangeNotAllowed", `${target} cannot be changed.`, target);
}

/** Compute refuses a member that it does not know, so its schemas are strict. */
export function parseBody<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const result = schema.safeParse(value ?? {});
  if (result.success) return result.data;
  const { code, path, message } = result.error.issues[0]!;
  const target = z.core.toDotPath(path);
  const text = `${target || "properties"}: ${message}.`;
  if (code === "unrecognized_keys") throw computeError(400, "BadRequest", text, target);
  throw invalidParameter(target, text);
}
