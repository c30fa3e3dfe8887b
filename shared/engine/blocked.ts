import type { Condition } from "../model/condition.ts";

export interface BlockedOptions {
  severity?: NonNullable<Condition["severity"]>;
  /** Nothing will wake the object when the cause goes, so it looks again after a backoff. */
  retries?: boolean;
}

/** Nothing can be done until something else changes. It becomes a condition. */
export class Blocked extends Error {
  override readonly name = "Blocked";
  readonly severity: NonNullable<Condition["severity"]>;
  readonly retries: boolean;

  constructor(
    readonly reason: string,
    message: string,
    { severity = "Error", retries = false }: BlockedOptions = {},
  ) {
    super(message);
    this.severity = severity;
    this.retries = retries;
  }
}
