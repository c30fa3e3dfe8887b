import type { JsonObject } from "../../model/json/merge-patch.ts";
import type { FieldPath } from "../../model/problem.ts";

// A ClusterClass and a Cluster's topology as the job reads them: one shape for both API versions.

/** The labels and annotations to put on a generated object. Cluster API has the same type. */
export interface ObjectMeta {
  labels?: Record<string, string> | undefined;
  annotations?: Record<string, string> | undefined;
}

/** A part's path in its manifest, in the author's API version, so that errors can point there. */
export interface Located {
  path: FieldPath;
}

/** A reference to a template, which is always in its class's namespace. */
export interface TemplateRef extends Located {
  apiVersion: string;
  kind: string;
  name: string;
}

/** Node timeouts, rollout strategy, health checks and the like, as v1beta2 spells them. */
export type MachineSettings = JsonObject;

export interface ControlPlaneClass extends Located {
  template: TemplateRef;
  machineTemplate?: TemplateRef | undefined;
  metadata: ObjectMeta;
  /** A Go template for the object's name. */
  naming?: string | undefined;
  settings: MachineSettings;
}

export interface DeploymentClass extends Located {
  class: string;
  bootstrapTemplate: TemplateRef;
  machineTemplate: TemplateRef;
  metadata: ObjectMeta;
  naming?: string | undefined;
  /** With `failureDomain`, if it has one. */
  settings: MachineSettings;
}

export interface VariableDefinition extends Located {
  name: string;
  required: boolean;
  /** Its `openAPIV3Schema`. */
  schema: JsonObject;
}

export interface PatchOperation extends Located {
  op: "add" | "replace" | "remove";
  /** The JSON pointer that the manifest calls `path`. */
  pointer: string;
  /** Absent for `remove`. */
  source?: { value: unknown } | { variable: string } | { template: string } | undefined;
}

export interface PatchSelector {
  apiVersion: string;
  kind: string;
  infrastructureCluster: boolean;
  controlPlane: boolean;
  /** Names of deployment classes, each of which may begin or end with `*`. */
  deploymentClasses: string[];
}

export interface Patch extends Located {
  name: string;
  enabledIf?: string | undefined;
  definitions: { selector: PatchSelector; operations: PatchOperation[] }[];
}

export interface ClassModel {
  name: string;
  namespace: string;
  infrastructure: { template: TemplateRef; naming?: string | undefined };
  controlPlane: ControlPlaneClass;
  deployments: DeploymentClass[];
  /** The names of its machine pool classes, for which Slipway makes nothing. */
  pools: string[];
  variables: VariableDefinition[];
  patches: Patch[];
}

export interface VariableValue extends Located {
  name: string;
  value: unknown;
}

export interface DeploymentTopology extends Located {
  name: string;
  class: string;
  /** Absent where an autoscaler decides. */
  replicas?: number | undefined;
  metadata: ObjectMeta;
  overrides: VariableValue[];
  /** With `failureDomain`, if it has one. */
  settings: MachineSettings;
}

export interface TopologyModel extends Located {
  /** The namespace is the Cluster's own unless it names another. */
  class: { name: string; namespace: string };
  /** With its leading `v`. */
  version: string;
  controlPlane: Located & {
    replicas?: number | undefined;
    metadata: ObjectMeta;
    overrides: VariableValue[];
    settings: MachineSettings;
  };
  deployments: DeploymentTopology[];
  /** The names of its machine pools, for which Slipway makes nothing. */
  pools: string[];
  variables: VariableValue[];
}
