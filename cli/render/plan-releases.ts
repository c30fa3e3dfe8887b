import type { Plan, PreviewedRelease } from "../../shared/model/preview.ts";
import type { Colors } from "../terminal.ts";
import { printable, table } from "./text.ts";

type Releases = NonNullable<Plan["releases"]>;

export function releaseSections(releases: Releases, colors: Colors): string[][] {
  return releases.map((release) => [
    colors.bold(printable(release.object)),
    ...adoptionLines(release).map(colors.yellow),
    headlineOf(release, colors),
    ...stepTable(release).map((line) => `      ${line}`),
  ]);
}

export function releaseSummary(releases: Releases): string[] {
  if (releases.length === 0) return [];
  const count = (action: PreviewedRelease["action"]): number =>
    releases.filter((release) => release.action === action).length;
  const adopted = count("adopt") > 0 ? `${count("adopt")} to adopt, ` : "";
  return [
    `Rollouts: ${count("create")} to deploy, ${adopted}${count("release")} to release, ${count("none")} with no new release.`,
  ];
}

function adoptionLines({ adopts = [], steps }: PreviewedRelease): string[] {
  const replicas = steps.at(-1)?.canaryPods;
  return adopts.map(({ name, role, pods }) => {
    const wanted = { stable: replicas, canary: pods, old: 0 }[role];
    const scaled = wanted === pods ? "" : `, and scale it to ${wanted}`;
    return `~ adopt ReplicaSet ${printable(name)} (${role}, ${pods} pods)${scaled}`;
  });
}

function headlineOf({ action }: PreviewedRelease, colors: Colors): string {
  if (action === "release") return colors.yellow("~ release a new revision, by these steps:");
  const later = "A later change of its pod template takes these:";
  if (action === "adopt") return colors.dim(`  no pod restarts, and no steps. ${later}`);
  return action === "create"
    ? colors.green(`+ deploy for the first time, with no steps. ${later}`)
    : colors.dim(`  no new release, so no steps. ${later}`);
}

function stepTable({ routed, steps }: PreviewedRelease): string[] {
  const rows = steps.map(({ step, description, canaryPods, stablePods, weight }) => [
    String(step ?? "end"),
    description,
    String(canaryPods),
    String(stablePods),
    `${weight}%`,
  ]);
  const share = routed ? "CANARY WEIGHT" : "CANARY SHARE (BY PODS)";
  return table([["STEP", "", "CANARY PODS", "STABLE PODS", share], ...rows]);
}
