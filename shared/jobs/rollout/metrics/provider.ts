import type { KubeContext } from "../../../kube/connect.ts";
import type { Manifest } from "../../../model/object.ts";
import type { Problem } from "../../../model/problem.ts";
import type { Implementation } from "../implementations.ts";

/** What a condition sees as `result`: a scalar, or every value of a vector or a matrix. */
export type Result = number | number[];

/** `failure` is Slipway's text. `serverMessage` is the server's, and is masked before it is shown. */
export type Reading = ({ result: Result } | { failure: string }) & {
  serverMessage?: string | undefined;
};

export interface ReadContext extends KubeContext {
  /** The AnalysisRun. */
  run: Manifest;
  /** Whether a Secret's value was substituted into this field of the config. */
  holdsSecret(field: string): boolean;
  mask(text: string): string;
}

/** A source of measurements, under a metric's `provider`. Problems' paths start at its config. */
export interface MetricProvider<Config = unknown> extends Implementation<Config> {
  /** What messages call the server. */
  noun: string;
  /** The key in a metric result's `metadata` that shows `query`. */
  statusKey: string;
  /** The fields that may take an arg from a Secret. Anywhere else, the secret would be shown. */
  secretFields: string[];
  /** Skips values that still await an arg. Quotes no value, since any may hold a secret. */
  problems(config: Config): Iterable<Problem>;
  warnings?(config: Config): Problem[];
  /** What is measured, for the status and the evidence. */
  query(config: Config): string;
  timeoutSeconds(config: Config): number;
  /** Credentials that it computes from the config, which are masked like secrets. */
  derivedSecrets?(config: Config): string[];
  /** Takes one reading, with all args filled in. It must be safe to repeat, and may throw Blocked. */
  read(config: Config, context: ReadContext): Promise<Reading>;
}
