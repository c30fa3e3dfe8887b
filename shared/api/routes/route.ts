import type { ControlPlane } from "../../engine/control-plane.ts";
import type { ServeStatus } from "../../engine/kstatus/serve-status.ts";
import type { Kind } from "../../model/kind.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Caller, Role } from "../auth/caller.ts";
import type { Target } from "../target.ts";
import type { Writes } from "../writes.ts";

/** An authenticated and authorized request, and what its handler works with. */
export interface Call {
  request: Request;
  query: URLSearchParams;
  /** The variable parts of the path. */
  params: Record<string, string | undefined>;
  caller: Caller;
  /** As the caller may see it. */
  controlPlane: ControlPlane;
  writes: Writes;
  serveStatus: ServeStatus;
  kinds: readonly Kind[];
  clock: Clock;
}

/** A request on one of a kind's paths. */
export interface KindCall extends Call {
  /** The name is empty on a collection's path. */
  target: Target;
}

export interface Operation<C extends Call = KindCall> {
  /** Needed in the path's namespace, or in all of them if it has none. `any` is anyone signed in. */
  role: Role | "any";
  /** What the handler needs in the namespace of each object in the body. */
  itemRole?: Role;
  /** The query parameters that it understands. */
  parameters: readonly string[];
  handle(call: C): Promise<Response>;
}

/** What one path serves, by HTTP method. */
export type Route<C extends Call = KindCall> = Readonly<Record<string, Operation<C>>>;

/** By path, in Hono's syntax. */
export type Routes<C extends Call = KindCall> = Readonly<Record<string, Route<C>>>;

/** The part of a path that matches the group of any Cluster API provider. */
export const PROVIDER_GROUP = String.raw`:group{[a-z0-9.-]+\.cluster\.x-k8s\.io}`;
