import { isDeepStrictEqual } from "node:util";
import { parseDocument, stringify } from "yaml";
import { z } from "zod";
import { Blocked } from "../../../../engine/blocked.ts";
import type { KubeClient } from "../../../../kube/client.ts";
import { textAt } from "../../../../model/json/json-values.ts";
import { isJsonObject } from "../../../../model/json/merge-patch.ts";
import { parseObject } from "../../../../model/json/parse-object.ts";
import type { StoredObject } from "../../../../model/object.ts";
import type { ConfigSpec } from "../../bootstrap/spec.ts";
import { reviseConfiguration, type Configuration } from "./cluster-configuration.ts";

const CONFIG_MAPS = { apiVersion: "v1", plural: "configmaps", namespace: "kube-system" };

/** Tells a setting that has left the spec from one that somebody else made. */
const OWN_FIELDS = "controlplane.slipway.dev/own-fields";
const ownFields = z.record(z.string(), z.array(z.string()));

/**
 * Writes nothing if kubeadm-config already has this version and these settings or, with
 * `onlyIfOurs`, if Slipway has never written it.
 */
export async function updateKubeadmConfig(
  kube: KubeClient,
  spec: ConfigSpec,
  version: string,
  { onlyIfOurs } = { onlyIfOurs: false },
): Promise<void> {
  const configMap = await kube.get(CONFIG_MAPS, "kubeadm-config");
  const live = configMap && readConfiguration(configMap);
  if (!live) {
    const message =
      "ConfigMap kube-system/kubeadm-config has no ClusterConfiguration that can be read, so no machine can join; restore it with `kubeadm init phase upload-config kubeadm` on a control plane machine";
    throw new Blocked("KubeadmConfigUnreadable", message, { retries: true });
  }
  if (onlyIfOurs && !live.own) return;
  const revised = reviseConfiguration(live, spec, version);
  if (isDeepStrictEqual(revised, live)) return;
  await kube.patch(CONFIG_MAPS, configMap, {
    metadata: { annotations: { [OWN_FIELDS]: JSON.stringify(revised.own) } },
    data: { ClusterConfiguration: configurationText(revised) },
  });
}

/** kubeadm reads YAML 1.1, in which a bare `on` or `no` is not text. */
export function configurationText({ document }: Configuration): string {
  return stringify(document, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false });
}

function readConfiguration(configMap: StoredObject): Configuration | undefined {
  const parsed = parseDocument(textAt(configMap, "data.ClusterConfiguration") ?? "");
  const document: unknown = parsed.errors.length === 0 ? parsed.toJS() : undefined;
  if (!isJsonObject(document)) return undefined;
  const record = parseObject(configMap.metadata.annotations?.[OWN_FIELDS] ?? "");
  return { document, own: ownFields.safeParse(record).data };
}
