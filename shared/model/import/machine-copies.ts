import type { z } from "zod";
import { plainData } from "../admission/plain-data.ts";
import { checkShape } from "../admission/shape.ts";
import { SETTINGS, settingsOf, type Settings } from "../cluster-api/control-plane-settings.ts";
import { controlPlaneSpec } from "../cluster-api/control-plane.ts";
import { versionOf } from "../cluster-api/conversion.ts";
import { CLONED_FROM_NAME, CONTROL_PLANE_LABEL } from "../cluster-api/labels.ts";
import { machineVersioning } from "../cluster-api/machine-conversion.ts";
import { asStored, textAt, valueAt } from "../json/json-values.ts";
import { isJsonObject, mergePatch, type JsonObject } from "../json/merge-patch.ts";
import type { Manifest, StoredObject } from "../object.ts";
import { CREATED_AT, KNOWN_EXPIRY } from "./machine-marks.ts";
import {
  allOfKind,
  findReferenced,
  isOfKind,
  kubeadmControlPlaneOf,
  templatePathOf,
  upstreamCondition,
} from "./machine-sources.ts";
import type { SourceCluster } from "./rules.ts";

const TOKENS = [
  "joinConfiguration.discovery.bootstrapToken.token",
  "joinConfiguration.discovery.tlsBootstrapToken",
  "initConfiguration.bootstrapTokens",
];

/** Equals no digest. Upstream says that the Machine differs, and not how. */
const OUTDATED_UPSTREAM = "outdated-upstream";

export function copyMachineObject(
  copy: Manifest,
  original: StoredObject,
  source: SourceCluster,
): Manifest | undefined {
  if (isBootstrapData(original, source)) return undefined;
  if (isOfKind(original, "KubeadmConfig")) return withoutTokens(copy);
  if (!isOfKind(original, "Machine") && !isOfKind(original, "MachineSet")) return copy;
  const annotations = {
    ...copy.metadata.annotations,
    [CREATED_AT]: original.metadata.creationTimestamp,
    ...(CONTROL_PLANE_LABEL in (original.metadata.labels ?? {}) && recordOf(original, source)),
  };
  const marked = { ...copy, metadata: { ...copy.metadata, annotations } };
  return original.kind === "Machine" ? inV1beta2(marked) : marked;
}

/** Owners hand on settings that only v1beta2 has. Its references have no room for the source's uids. */
function inV1beta2(machine: Manifest): Manifest {
  const converted = machineVersioning.convert(machine, "v1beta2");
  const bare = { apiVersion: null, namespace: null, uid: null, resourceVersion: null };
  const hasConfig = valueAt(converted, "spec.bootstrap.configRef") !== undefined;
  const references = {
    infrastructureRef: bare,
    ...(hasConfig && { bootstrap: { configRef: bare } }),
  };
  return { ...converted, spec: mergePatch(converted["spec"], references) };
}

/** It has been used, and holds a token and the authorities' keys. No VM may ever boot from it again. */
function isBootstrapData({ kind, metadata }: StoredObject, source: SourceCluster): boolean {
  const configs = kind === "Secret" ? allOfKind(source, "KubeadmConfig") : [];
  return configs.some(
    (config) =>
      config.metadata.namespace === metadata.namespace &&
      (textAt(config, "status.dataSecretName") ?? config.metadata.name) === metadata.name &&
      metadata.ownerReferences?.some(({ uid }) => uid === config.metadata.uid),
  );
}

/** Upstream's controller writes each machine's token into the spec, where any reader would see it. */
function withoutTokens(config: Manifest): Manifest {
  const spec = structuredClone(config["spec"] ?? {});
  for (const path of TOKENS) {
    const dot = path.lastIndexOf(".");
    const parent = valueAt(spec, path.slice(0, dot));
    if (isJsonObject(parent)) Reflect.deleteProperty(parent, path.slice(dot + 1));
  }
  return { ...config, spec };
}

/**
 * What a control plane Machine was made with. Its KubeadmConfig cannot tell, since each release of
 * upstream changes that in its own way, so upstream's own verdict decides.
 */
function recordOf(machine: StoredObject, source: SourceCluster): Record<string, string> {
  const controlPlane = kubeadmControlPlaneOf(source);
  if (!controlPlane) return {};
  const wanted = settingsWantedBy(controlPlane, source);
  const azureMachine = findReferenced(source, machine, "spec.infrastructureRef");
  const template = azureMachine?.metadata.annotations?.[CLONED_FROM_NAME] ?? wanted.template;
  const isExplained =
    template !== wanted.template || textAt(machine, "spec.version") !== wanted.version;
  const differs = !isExplained && upstreamCondition(machine, "UpToDate") === "False";
  const record = {
    cluster: wanted.cluster,
    machine: differs ? OUTDATED_UPSTREAM : wanted.machine,
    template,
    boot: wanted.boot,
  };
  const expiry = textAt(machine, "status.certificatesExpiryDate");
  return { [SETTINGS]: JSON.stringify(record), ...(expiry && { [KNOWN_EXPIRY]: expiry }) };
}

/** The kubeadm settings are parsed as the control plane's job parses them, or the digests could differ. */
function settingsWantedBy(controlPlane: StoredObject, source: SourceCluster): Settings {
  const given = isJsonObject(controlPlane["spec"]) ? controlPlane["spec"] : {};
  const schema: z.ZodType<{ kubeadmConfigSpec?: object | undefined }> =
    controlPlaneSpec[versionOf(controlPlane)];
  const { value } = checkShape(schema, plainData(given).data);
  const path = templatePathOf(controlPlane);
  return settingsOf(
    textAt(given, "version") ?? "",
    asStored(value?.kubeadmConfigSpec ?? {}) as JsonObject,
    {
      name: textAt(controlPlane, `${path}.name`) ?? "",
      spec: findReferenced(source, controlPlane, path)?.["spec"],
    },
  );
}
