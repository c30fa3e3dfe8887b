import type { ManagedKind } from "../../engine/pipeline.ts";
import { ANY_TEXT } from "../../model/annotations.ts";
import { ROLLED_OUT, WAVES, wavesStatusSchema } from "../../model/cluster-api/waves.ts";
import { reportedStatus } from "../../model/reported-status.ts";
import { classEditProblems } from "./rules/class-in-use.ts";
import { validateClass } from "./rules/class.ts";
import { builtinFindings } from "./rules/template-builtins.ts";
import { CLASS_MOVES, classSchemas, classVersioning } from "./schema/class.ts";
import { canonical, VERSIONS } from "../../model/cluster-api/conversion.ts";
import { readClass } from "./schema/read-class.ts";
import { templateKeys } from "./schema/template-keys.ts";
import { statusWithOriginals } from "./variables/kept-defaults.ts";
import { waveActions } from "./waves/actions.ts";
import { captureBaseline, waveFindings } from "./waves/admission.ts";
import { WAVE_COLUMNS } from "./waves/columns.ts";
import { wavesJob } from "./waves/job.ts";

export { readClass, templateKeys };

export const classKind: ManagedKind<unknown> = {
  group: "cluster.x-k8s.io",
  versions: VERSIONS,
  kind: "ClusterClass",
  plural: "clusterclasses",
  shortNames: ["cc"],
  namespaced: true,
  schema: classSchemas.v1beta1,
  versioning: classVersioning,
  columns: [
    {
      name: "Infrastructure",
      description: "The kind of its infrastructure template.",
      value: (object) => readClass(object).infrastructure.template.kind,
    },
    {
      name: "Control-Plane",
      description: "The kind of its control plane template.",
      value: (object) => readClass(object).controlPlane.template.kind,
    },
    {
      name: "Workers",
      description: "Its classes of MachineDeployment.",
      value: (object) =>
        readClass(object)
          .deployments.map((each) => each.class)
          .join(",") || undefined,
    },
    {
      name: "Variables",
      description: "What a cluster may set.",
      priority: 1,
      value: (object) =>
        readClass(object)
          .variables.map(({ name }) => name)
          .join(",") || undefined,
    },
    ...WAVE_COLUMNS,
  ],
  status: reportedStatus.extend({
    waves: wavesStatusSchema
      .optional()
      .describe("How far its latest edit has come, if it has waves."),
  }),
  reservedStatus: ["waves"],
  wakingStatus: ["waves"],
  kstatus: { condition: ROLLED_OUT },
  annotations: { [WAVES]: ANY_TEXT },
  actions: waveActions,
  defaults: (object) => canonical(CLASS_MOVES, object),
  validate(object, previous) {
    const findings = [
      validateClass(object),
      builtinFindings(object, previous),
      waveFindings(object, previous),
    ];
    return {
      problems: findings.flatMap(({ problems }) => problems),
      warnings: findings.flatMap(({ warnings }) => warnings),
    };
  },
  references: (object) =>
    templateKeys(readClass(object)).map((target) => ({ target, watches: true, protects: true })),
  relaysChanges: true,
  conflicts: classEditProblems,
  statusAfter: statusWithOriginals,
  capture: captureBaseline,
  job: wavesJob,
};
