import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import { STANDALONE } from "../../../../shared/jobs/azure-cluster/annotations.ts";
import { pathOf } from "../../../support/api-client.ts";
import type { World } from "../../../support/world.ts";

/** The objects of a file in fixtures/cases: the network's, which comes last, and its credentials. */
export function readCase(name: string) {
  const text = readFileSync(
    new URL(`../../../fixtures/cases/${name}.yaml`, import.meta.url),
    "utf8",
  );
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const network = objects.pop();
  if (network.kind === "AzureCluster") network.metadata.annotations = { [STANDALONE]: "true" };
  return { credentials: objects, network };
}

/** The answer to a merge patch of the spec, whether or not it is a refusal. */
export async function patchSpec(
  { api }: World,
  object: Parameters<typeof pathOf>[0],
  spec: object,
) {
  const { status, body, warnings } = await api.request("PATCH", pathOf(object), { spec });
  return { status, message: body.message, warnings };
}
