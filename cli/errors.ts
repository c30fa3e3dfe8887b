import { messageOf } from "../shared/runtime/log.ts";

export { messageOf };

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

/** The system's code, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** For `catch`: throws a CliError that says what failed, and then why. */
export function failWith(what: string): (error: unknown) => never {
  return (error) => {
    throw new CliError(`${what}: ${messageOf(error)}`);
  };
}
