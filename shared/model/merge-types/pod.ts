import type { MergeTypes } from "../field-management/merge-types.ts";
import { each, keyedBy, under } from "./declare.ts";

const SOURCES = ["configMapKeyRef", "fieldRef", "resourceFieldRef", "secretKeyRef"];

const CONTAINER: MergeTypes = {
  env: keyedBy("name"),
  ...under("env.*.valueFrom", each("atomic", ...SOURCES)),
  ports: keyedBy("containerPort", "protocol"),
  "resources.claims": keyedBy("name"),
  volumeDevices: keyedBy("devicePath"),
  volumeMounts: keyedBy("mountPath"),
};

/** Kubernetes' own, for a PodSpec. */
export const POD_TYPES: MergeTypes = {
  ...each(keyedBy("name"), "containers", "initContainers", "volumes"),
  ...under("containers.*", CONTAINER),
  ...under("initContainers.*", CONTAINER),
  ...each(keyedBy("name"), "imagePullSecrets", "resourceClaims", "schedulingGates"),
  hostAliases: keyedBy("ip"),
  nodeSelector: "atomic",
  topologySpreadConstraints: keyedBy("topologyKey", "whenUnsatisfiable"),
};
