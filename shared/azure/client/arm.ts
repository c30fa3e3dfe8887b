import type { ArmError } from "./arm-error.ts";
import type { Budget } from "./budget.ts";
import type { LookupCache } from "./lookup-cache.ts";

/** A resource as it travels, with every property that Azure sent, known to us or not. */
export interface ArmBody {
  id?: string;
  name?: string;
  etag?: string;
  location?: string;
  tags?: Record<string, string>;
  properties?: Record<string, unknown>;
  [field: string]: unknown;
}

export interface ArmAddress {
  id: string;
  apiVersion: string;
  query?: Record<string, string> | undefined;
}

export interface ArmWrite extends ArmAddress {
  method: "PUT" | "PATCH" | "POST" | "DELETE";
  body?: ArmBody;
  ifMatch?: string | undefined;
  /** It is sent with `If-None-Match: *`, and its reply is passed on. */
  creates?: boolean;
  /** The body of its reply is passed on, even if the write has only begun. */
  wantsReply?: boolean | undefined;
}

/** A write that Azure has accepted and not finished. It is plain data, to be stored and resumed. */
export interface Operation {
  method: ArmWrite["method"];
  url: string;
  /** Which header named the URL. The two report progress differently. */
  header: "azure-asyncoperation" | "location";
  pollAt: number;
  /** Until the last of these times, a poll is sent only once a read shows that the write has ended. */
  looksAt?: number[] | undefined;
  /** Where the result of a POST is read, if that is not the polled URL. */
  resultUrl?: string | undefined;
  /** Only for a type with slow writes, whose polls are timed from it. */
  startedAt?: number | undefined;
}

export interface CreateReply {
  status: number;
  body: ArmBody | undefined;
}

export type Accepted = ({ operation: Operation } | { finished: ArmBody | undefined }) & {
  createReply?: CreateReply;
  reply?: ArmBody | undefined;
};

export type Progress =
  | { state: "running"; pollAt: number }
  /** Only a POST has a result. */
  | { state: "succeeded"; result?: ArmBody | undefined }
  /** Failed, or no longer to be found. Only reading the resource tells where that left it. */
  | { state: "ended"; error: ArmError };

export interface Zones {
  list: string[];
  readAt: number;
}

/** One identity's access to one subscription. No call waits or retries; each throws ArmError. */
export interface Arm {
  readonly budget: Pick<Budget, "grantRepair" | "admit" | "enqueue">;
  /** By region: what this process last read for the identity, so that a fleet need not ask again. */
  readonly zones: Map<string, Zones>;
  readonly lookups: LookupCache;
  get(address: ArmAddress): Promise<ArmBody | undefined>;
  list(address: ArmAddress): AsyncIterable<ArmBody>;
  write(request: ArmWrite): Promise<Accepted>;
  poll(operation: Operation): Promise<Progress>;
}

/** AKS spells it `eTag`, and keeps a pool's among its properties. */
export function etagOf(body: ArmBody | undefined): string | undefined {
  const etag = body?.etag ?? body?.["eTag"] ?? body?.properties?.["eTag"];
  return typeof etag === "string" ? etag : undefined;
}

export function provisioningState(body: ArmBody): string {
  const state = body.properties?.["provisioningState"];
  return typeof state === "string" ? state : "Succeeded";
}
