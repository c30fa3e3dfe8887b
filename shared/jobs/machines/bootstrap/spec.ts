import type { z } from "zod";
import { plainData } from "../../../model/admission/plain-data.ts";
import { checkShape } from "../../../model/admission/shape.ts";
import { kubeadmConfigSpec } from "../../../model/cluster-api/kubeadm-config.ts";
import { millisecondsOf } from "../../../model/duration.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import { versionOf } from "../../../model/kind.ts";
import type { Problem } from "../../../model/problem.ts";
import { SECOND } from "../../../runtime/clock.ts";

type V1 = z.infer<typeof kubeadmConfigSpec.v1beta1>;
type V2 = z.infer<typeof kubeadmConfigSpec.v1beta2>;

/** The fields that either type has, so that one piece of code reads both API versions. */
type Either<A, B> = [A, B] extends [unknown[], unknown[]]
  ? A | B
  : string extends keyof A
    ? A | B
    : [A, B] extends [object, object]
      ? { [K in keyof A | keyof B]?: FieldOfEither<A, B, K> | undefined }
      : A | B;

type FieldOfEither<A, B, K> = K extends keyof A & keyof B
  ? Either<NonNullable<A[K]>, NonNullable<B[K]>>
  : K extends keyof A
    ? A[K]
    : B[K & keyof B];

type KubeadmDocuments = "clusterConfiguration" | "initConfiguration" | "joinConfiguration";

export type ConfigSpec = Omit<V1, KubeadmDocuments> &
  Either<Pick<V1, KubeadmDocuments>, Pick<V2, KubeadmDocuments>>;

export type ClusterConfiguration = NonNullable<ConfigSpec["clusterConfiguration"]>;
export type InitConfiguration = NonNullable<ConfigSpec["initConfiguration"]>;
export type JoinConfiguration = NonNullable<ConfigSpec["joinConfiguration"]>;
export type NodeRegistration = NonNullable<JoinConfiguration["nodeRegistration"]>;
export type Arguments = NodeRegistration["kubeletExtraArgs"];
export type ConfigFile = NonNullable<ConfigSpec["files"]>[number];
export type ConfigUser = NonNullable<ConfigSpec["users"]>[number];

export interface ParsedSpec {
  /** Absent if there are problems. */
  spec: ConfigSpec | undefined;
  problems: Problem[];
}

/** An edit through another API version converts nothing, so a spec may have that version's fields. */
export function parseSpec(spec: unknown, apiVersion: string): ParsedSpec {
  const { v1beta1, v1beta2 } = kubeadmConfigSpec;
  const [own, other] =
    versionOf(apiVersion) === "v1beta2" ? [v1beta2, v1beta1] : [v1beta1, v1beta2];
  const parsed = parseAs(own, spec ?? {});
  if (parsed.spec) return parsed;
  const fallback = parseAs(other, spec);
  return fallback.spec ? fallback : parsed;
}

function parseAs(schema: z.ZodType<V1 | V2>, spec: unknown): ParsedSpec {
  if (!isJsonObject(spec)) {
    return { spec: undefined, problems: [{ path: [], message: "must be a map of fields" }] };
  }
  // The check repairs what it is given, so it gets a copy.
  const { value, problems } = checkShape(schema, plainData(spec).data);
  return { spec: problems.length === 0 ? value : undefined, problems };
}

export function argumentList(args: Arguments): { name: string; value: string }[] | undefined {
  if (!args || Array.isArray(args)) return args;
  return Object.entries(args).map(([name, value]) => ({ name, value }));
}

/** A duration that v1beta2 gives in seconds, and v1beta1 as text. */
export function secondsOf(seconds: number | undefined, text?: string): number | undefined {
  return seconds ?? (text === undefined ? undefined : Math.ceil(millisecondsOf(text) / SECOND));
}

/** The Secrets that a spec reads, by name. */
export function secretsNamedBy({ files = [], users = [] }: ConfigSpec): string[] {
  const sources = [...files.map((file) => file.contentFrom), ...users.map((u) => u.passwdFrom)];
  return [...new Set(sources.flatMap((source) => source?.secret.name ?? []))];
}
