/** A conditional write failed: the row was changed, created or deleted since it was read. */
export class ConflictError extends Error {
  override readonly name = "ConflictError";

  constructor(readonly partition: string) {
    super(`a row of ${partition} changed since it was read`);
  }
}

export class TooLargeError extends Error {
  override readonly name = "TooLargeError";

  constructor(
    readonly size: number,
    readonly limit: number,
  ) {
    super(`it compresses to ${size} bytes, and a table row holds ${limit}`);
  }
}

/** A list was asked to continue from a token that no list gave out. */
export class BadContinuationError extends Error {
  override readonly name = "BadContinuationError";

  constructor() {
    super("the continue token is not valid; list again from the start");
  }
}

export class FormatError extends Error {
  override readonly name = "FormatError";

  constructor(what: string, found: unknown, known: number) {
    super(`${what} has format ${String(found)}, and this release reads ${known}; upgrade Slipway`);
  }
}

/** The installation is suspended, or being restored. */
export class SuspendedError extends Error {
  override readonly name = "SuspendedError";
}

const CONFLICT_ATTEMPTS = 12;

/** Repeats a read, change and conditional write until the write meets no conflict. */
export async function retryOnConflict<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ConflictError) || tries === CONFLICT_ATTEMPTS) throw error;
    }
  }
}
