import type { Manifest } from "../../../model/object.ts";
import type { FieldPath } from "../../../model/problem.ts";
import type { ClassModel, ControlPlaneClass, DeploymentClass, TemplateRef } from "../model.ts";
import { CLASS_MOVES, classSpecOf, type ClassSpec, type TemplateSpec } from "./class.ts";
import { pathIn, versionOf } from "../../../model/cluster-api/conversion.ts";

type ReadTemplate = (holder: { templateRef: TemplateSpec }, path: FieldPath) => TemplateRef;

/** An admitted ClusterClass of either version. */
export function readClass(object: Manifest): ClassModel {
  const spec = classSpecOf(object);
  const template: ReadTemplate = ({ templateRef: { apiVersion, kind, name } }, holder) => {
    const path = pathIn(CLASS_MOVES, versionOf(object), [...holder, "templateRef"]);
    return { path, apiVersion, kind, name };
  };
  return {
    name: object.metadata.name,
    namespace: object.metadata.namespace ?? "",
    infrastructure: {
      template: template(spec.infrastructure, ["spec", "infrastructure"]),
      naming: spec.infrastructure.naming?.template,
    },
    controlPlane: readControlPlane(spec, template),
    deployments: readDeployments(spec, template),
    pools: (spec.workers?.machinePools ?? []).map((pool) => pool.class),
    variables: (spec.variables ?? []).map(({ name, required = false, schema }, index) => ({
      path: ["spec", "variables", index],
      name,
      required,
      schema: schema.openAPIV3Schema,
    })),
    patches: spec.patches ?? [],
  };
}

function readControlPlane({ controlPlane }: ClassSpec, template: ReadTemplate): ControlPlaneClass {
  const { templateRef, machineInfrastructure, metadata = {}, naming, ...settings } = controlPlane;
  const path = ["spec", "controlPlane"];
  return {
    path,
    template: template({ templateRef }, path),
    machineTemplate:
      machineInfrastructure && template(machineInfrastructure, [...path, "machineInfrastructure"]),
    metadata,
    naming: naming?.template,
    settings,
  };
}

function readDeployments({ workers }: ClassSpec, template: ReadTemplate): DeploymentClass[] {
  return (workers?.machineDeployments ?? []).map((deployment, index) => {
    const {
      class: name,
      bootstrap,
      infrastructure,
      metadata = {},
      naming,
      ...settings
    } = deployment;
    const path = ["spec", "workers", "machineDeployments", index];
    return {
      path,
      class: name,
      bootstrapTemplate: template(bootstrap, [...path, "bootstrap"]),
      machineTemplate: template(infrastructure, [...path, "infrastructure"]),
      metadata,
      naming: naming?.template,
      settings,
    };
  });
}
