import { z } from "zod";
import { SETTINGS, settingsOf } from "../../../model/cluster-api/control-plane-settings.ts";
import { withPrefix } from "../../../model/cluster-api/kubernetes-version.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { Texts } from "../machine/inherit.ts";
import type { Machine } from "../machine/model.ts";
import type { Settings } from "./decide/facts.ts";
import { earlierDigests, MADE_WITH } from "./earlier-digests.ts";
import type { ControlPlaneSpec } from "./spec.ts";

const recordSchema = z.object({
  cluster: z.string(),
  machine: z.string(),
  template: z.string(),
  boot: z.string(),
});

type Wanted = { spec: ControlPlaneSpec; settings: Settings };

export function wantedSettings(spec: ControlPlaneSpec, template?: StoredObject): Settings {
  const { name } = spec.template;
  return settingsOf(spec.version, spec.kubeadm, { name, spec: template?.["spec"] });
}

/** What a Machine has no record of is taken to be as wanted, so that no doubt replaces it. */
export function settingsOfMachine(machine: Machine, wanted: Wanted): Settings {
  return {
    ...wanted.settings,
    ...(recordOf(machine) ?? earlierDifferences(machine, wanted)),
    version: withPrefix(machine.version ?? wanted.settings.version),
  };
}

/** Earlier digests are kept until they match the spec, since only then is their meaning known. */
export function settingsAnnotations(wanted: Wanted, machine?: Machine): Texts {
  const record = machine && recordOf(machine);
  const differs = machine && !record && Object.keys(earlierDifferences(machine, wanted)).length > 0;
  if (differs) return { [MADE_WITH]: machine.annotations[MADE_WITH] ?? "" };
  return { [SETTINGS]: JSON.stringify(record ?? recordSchema.parse(wanted.settings)) };
}

function recordOf({ annotations }: Machine): Omit<Settings, "version"> | undefined {
  return recordSchema.safeParse(parseObject(annotations[SETTINGS])).data;
}

function earlierDifferences({ annotations }: Machine, { spec }: Wanted): Partial<Settings> {
  const [cluster, machine] = annotations[MADE_WITH]?.split("/") ?? [];
  if (!cluster || !machine) return {};
  const wanted = earlierDigests(spec.kubeadm, spec.template.name);
  // The prefix keeps an earlier digest from ever equalling one of today's.
  return {
    ...(cluster !== wanted[0] && { cluster: `earlier:${cluster}` }),
    ...(machine !== wanted[1] && { machine: `earlier:${machine}` }),
  };
}
