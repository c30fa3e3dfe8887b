/** A failure that its message explains fully, so it is printed without a stack trace. */
export class CliError extends Error {
  override name = "CliError";
}

/** Several failures, each printed on a line of its own before the message that sums them up. */
export class ListedError extends CliError {
  override name = "ListedError";

  constructor(
    message: string,
    readonly lines: string[],
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
