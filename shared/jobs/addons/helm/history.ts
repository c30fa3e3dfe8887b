import { gunzipSync, gzipSync } from "node:zlib";
import type { Collection, KubeClient } from "../../../kube/client.ts";
import { mergePatch } from "../../../model/json/merge-patch.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { Stored, StoredObject } from "../../../model/object.ts";
import type { ReleaseSpec } from "./schema.ts";

// Helm keeps each revision of a release in a Secret, whose labels say how it stands.

/** Helm puts this label on the revisions that Slipway's Jobs make, and on all that follow them. */
export const OUR_RELEASE = "slipway.dev/addon";

const SECRETS: Collection = { apiVersion: "v1", plural: "secrets" };
const MAX_RECORD_BYTES = 64 * 2 ** 20;

export interface Revision {
  secretName: string;
  namespace: string;
  releaseName: string;
  revision: number;
  status: string;
  isOurs: boolean;
  createdAt: number;
}

/** A release's latest revision. Undefined if it was never installed, or has been uninstalled. */
export async function latestRevision(
  client: KubeClient,
  { namespace, releaseName }: ReleaseSpec,
): Promise<Revision | undefined> {
  const selector = `owner=helm,name=${releaseName}`;
  const secrets = await client.listMetadata({ ...SECRETS, namespace }, selector);
  const [latest] = secrets.map(revisionOf).toSorted((a, b) => b.revision - a.revision);
  return latest?.status === "uninstalled" ? undefined : latest;
}

/** The deployed revision of each release in a cluster, or of each that Slipway installed. */
export async function listDeployed(
  client: KubeClient,
  { onlyOurs } = { onlyOurs: true },
): Promise<Revision[]> {
  const selector = `owner=helm,status=deployed${onlyOurs ? `,${OUR_RELEASE}=true` : ""}`;
  return (await client.listMetadata(SECRETS, selector)).map(revisionOf);
}

/** Helm is at work on it, or was killed while it was. */
export function isPending({ status }: Revision): boolean {
  return status.startsWith("pending-") || status === "uninstalling";
}

/**
 * Helm refuses to upgrade a release that a killed run left pending, but does upgrade a failed one.
 * Deleting the revision would lose the list of the objects that it may have made.
 */
export async function markFailed(client: KubeClient, revision: Revision): Promise<void> {
  const secrets = { ...SECRETS, namespace: revision.namespace };
  const secret = await client.get<Stored<{ data?: { release?: string } }>>(
    secrets,
    revision.secretName,
  );
  if (!secret || !isPending(revisionOf(secret))) return;
  const release = secret.data?.release;
  await client.patch(secrets, secret, {
    metadata: { labels: { status: "failed" } },
    ...(release && { data: { release: asFailed(release) } }),
  });
}

/** A record is JSON, compressed, and in base64 twice: once by Helm and once by Kubernetes. */
function asFailed(encoded: string): string {
  const compressed = Buffer.from(Buffer.from(encoded, "base64").toString(), "base64");
  const json = gunzipSync(compressed, { maxOutputLength: MAX_RECORD_BYTES }).toString();
  const info = { status: "failed", description: "Helm was interrupted" };
  const failed = JSON.stringify(mergePatch(parseObject(json), { info }));
  return Buffer.from(gzipSync(failed).toString("base64")).toString("base64");
}

function revisionOf({ metadata }: StoredObject): Revision {
  const { name, namespace = "", labels = {}, creationTimestamp } = metadata;
  return {
    secretName: name,
    namespace,
    releaseName: labels["name"] ?? "",
    revision: Number(labels["version"]),
    status: labels["status"] ?? "unknown",
    isOurs: labels[OUR_RELEASE] === "true",
    createdAt: Date.parse(creationTimestamp),
  };
}
