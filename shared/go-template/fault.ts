/** A mistake in a template or its data. `at` is an offset into the template, where known. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly at?: number,
  ) {
    super(message);
  }
}

/** Runs `work`, and adds this offset to any Fault that has none yet. */
export function faultsAt<T>(at: number, work: () => T, prefix = ""): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault && error.at === undefined) {
      throw new Fault(prefix + error.message, at);
    }
    throw error;
  }
}

/** Users' text as it appears in a message: quoted, on one line, and short. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}...` : text);
}
