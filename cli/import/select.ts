import { keyOf, type ObjectKey } from "../../shared/model/object.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import type { Api } from "./api.ts";
import { CLUSTER } from "./uses.ts";

/** With none of these, every Cluster. */
export interface Selection {
  names: readonly string[];
  namespace?: string | undefined;
  selector?: string | undefined;
}

export async function selectClusters(
  source: Api,
  { names, namespace, selector }: Selection,
): Promise<ObjectKey[]> {
  const clusters = await source.list(CLUSTER, { namespace, selector }).catch((error: unknown) => {
    if (namespace || !(error instanceof ApiError && error.code === 403)) throw error;
    throw new CliError(`${error.message}; name a namespace with -n`);
  });
  const keys = clusters.map(keyOf);
  const place = `${namespace ? ` in namespace ${namespace}` : ""}${selector ? ` that matches ${selector}` : ""}`;
  if (names.length === 0 && keys.length === 0)
    throw new CliError(`${source.server} has no Cluster${place}`);
  if (names.length === 0) return keys;
  return [...new Set(names)].map((name) => {
    const [key, ...others] = keys.filter((each) => each.name === name);
    if (!key) throw new CliError(`${source.server} has no Cluster "${name}"${place}`);
    if (others.length === 0) return key;
    const namespaces = [key, ...others].map((each) => each.namespace).join(", ");
    throw new CliError(`there is a Cluster "${name}" in each of ${namespaces}; choose one with -n`);
  });
}
