import { z } from "zod";

export interface Failure {
  status: number | undefined;
  /** The service's error code, or the system's if no reply came. */
  code: string | undefined;
}

/** The SDK puts the code on the error for a transaction, and leaves it in the body otherwise. */
const sdkError = z.object({
  statusCode: z.number().optional(),
  code: z.string().optional(),
  response: z.object({ bodyAsText: z.string().nullish() }).optional(),
});

/** The body is JSON or XML, depending on which layer of the service refused. */
const CODE_IN_BODY = /(?:"code"\s*:\s*"|<code>)(\w+)/i;

export function failureOf(error: unknown): Failure {
  const { statusCode, code, response } = sdkError.safeParse(error).data ?? {};
  return { status: statusCode, code: code ?? CODE_IN_BODY.exec(response?.bodyAsText ?? "")?.[1] };
}

/** A missing table is a 404 too, as is a wrong address. Neither means that an object has gone. */
export function isMissingRow(error: unknown): boolean {
  const { status, code } = failureOf(error);
  return status === 404 && (code === "ResourceNotFound" || code === "EntityNotFound");
}

export function isLostCondition(error: unknown): boolean {
  const { status, code } = failureOf(error);
  const exists = status === 409 && code === "EntityAlreadyExists";
  return exists || status === 412 || isMissingRow(error);
}
