import { asStored, fieldAt } from "../../../model/json/json-values.ts";
import { type JsonObject, mergePatch } from "../../../model/json/merge-patch.ts";
import type { Manifest } from "../../../model/object.ts";
import { formatPath } from "../../../model/problem.ts";
import type { Markings, TemplateRef } from "../model.ts";
import { RESERVED_FIELDS } from "../rules/reserved-fields.ts";
import { TIMEOUT_MOVES } from "../schema/machine-settings.ts";
import { versionOf } from "../schema/moves.ts";
import { RenderFailure } from "./failure.ts";
import {
  copyOf,
  nameOfCopy,
  objectFrom,
  patchedSpec,
  placeholderName,
  referenceTo,
} from "./from-template.ts";
import { renderHealthCheck } from "./health-check.ts";
import { mergeMarkings, ownedBy, readMarkings } from "./markings.ts";
import { controlPlaneName } from "./names.ts";
import type { PatchTarget } from "./patches.ts";
import type { Machines } from "./rendering.ts";
import { patchData, type Scene } from "./scene.ts";
import { mergeSettings, speltFor, unlessEmpty } from "./settings.ts";

const CONTROL_PLANE_MACHINE = "cluster.x-k8s.io/control-plane";

export function renderControlPlane(scene: Scene): Machines {
  const { cluster, clusterClass, topology, names, versions, variables } = scene;
  const { controlPlane: ofClass } = clusterClass;
  const { controlPlane: entry } = topology;
  const name = names.controlPlane ?? controlPlaneName(cluster, ofClass.naming);
  const owned = ownedBy(cluster.metadata.name);
  const markings = mergeMarkings(ofClass.metadata, entry.metadata, owned);
  const decided = { replicas: entry.replicas, version: versions.controlPlane };

  const target = (ref: TemplateRef, copy: string | undefined): PatchTarget => ({
    ref,
    role: { part: "controlPlane" },
    data: patchData(scene, variables.controlPlane, {
      controlPlane: {
        name,
        ...decided,
        metadata: markings,
        machineTemplate: copy && { infrastructureRef: { name: copy } },
      },
    }),
  });
  const copyMachineTemplate = (ref: TemplateRef): Manifest => {
    const stem = `${name}-control-plane`;
    const adopted = scene.adoptedCopies?.controlPlane;
    const copy = adopted?.holds(patchedSpec(scene, target(ref, adopted.name)))
      ? adopted.name
      : nameOfCopy(scene, target(ref, placeholderName(stem)), stem);
    return copyOf(scene, target(ref, copy), { name: copy, markings: owned });
  };

  const machine = ofClass.machineTemplate && copyMachineTemplate(ofClass.machineTemplate);
  const object = objectFrom(
    scene,
    { ...target(ofClass.template, machine?.metadata.name), reserved: RESERVED_FIELDS },
    { name, markings },
  );
  const machineTemplate = machineTemplateOf(scene, { object, machine, markings });
  return {
    object: asStored({ ...object, spec: mergePatch(object.spec, { ...decided, machineTemplate }) }),
    templates: machine ? [machine] : [],
    healthCheck: healthCheckOf(scene, name),
  };
}

function healthCheckOf(
  { cluster, clusterClass, topology }: Scene,
  name: string,
): Manifest | undefined {
  const { settings: ofClass, machineTemplate } = clusterClass.controlPlane;
  const entry = topology.controlPlane;
  const labels = { [CONTROL_PLANE_MACHINE]: "" };
  const healthCheck = renderHealthCheck(cluster, { name, labels, ofClass, entry });
  if (!healthCheck || machineTemplate) return healthCheck;
  throw new RenderFailure(
    "InvalidClass",
    `${formatPath(entry.path)} has a health check, but the class has no machineInfrastructure, so there are no machines to check`,
  );
}

interface Parts {
  object: Manifest;
  /** Absent for a managed control plane, which has no machines. */
  machine: Manifest | undefined;
  markings: Markings;
}

/** A provider declares its contract on a CRD, which Slipway does not have, so its version tells. */
function machineTemplateOf(
  scene: Scene,
  { object, machine, markings }: Parts,
): JsonObject | undefined {
  const { template, settings } = scene.clusterClass.controlPlane;
  const contract = versionOf(object);
  const merged = mergeSettings(settings, scene.topology.controlPlane.settings);
  const spec = speltFor(contract, TIMEOUT_MOVES, {
    infrastructureRef: machine && referenceTo(machine, contract),
    deletion: merged.deletion,
    readinessGates: merged.readinessGates,
    taints: merged.taints,
  });

  const given = fieldAt(object, ["spec", "machineTemplate", "metadata"]);
  const own = readMarkings(given, template, "spec.template.spec.machineTemplate.metadata");
  const metadata = machine && mergeMarkings(own, markings);
  return unlessEmpty({
    metadata,
    ...(contract === "v1beta1" ? spec : { spec: unlessEmpty(spec) }),
  });
}
