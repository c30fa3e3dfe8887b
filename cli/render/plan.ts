import { isWrite, type Plan, type PreviewedResource } from "../../shared/objects/preview.ts";
import type { Colors } from "../terminal.ts";
import { detailsOf, type Detail } from "./plan-details.ts";
import { printable } from "./text.ts";
import { isRoutine, parseWarning, warningLines } from "./warnings.ts";

const SIGNS = { create: "+", change: "~", delete: "-", leave: " " } as const;
const COLORS = { "+": "green", "~": "yellow", "-": "red", " ": "dim" } as const;

/** A resource's sign is in the first column, where a `diff` code block colours it. */
export function renderPlan({ resources, warnings }: Plan, colors: Colors): string[] {
  const byObject = new Map<string, string[]>();
  for (const resource of resources) {
    const lines = byObject.get(resource.object) ?? [colors.bold(printable(resource.object))];
    lines.push(...renderResource(resource, colors));
    byObject.set(resource.object, lines);
  }
  const warned = warningLines(warnings.map(parseWarning)).map((line) =>
    (isRoutine(line) ? colors.dim : colors.yellow)(`Warning: ${printable(line)}`),
  );
  const sections = [...byObject.values(), warned].filter((lines) => lines.length > 0);
  return [...sections.flatMap((lines) => [...lines, ""]), colors.bold(summaryOf(resources))];
}

function renderResource(resource: PreviewedResource, colors: Colors): string[] {
  const { action, type, name, resourceGroup, id, reason } = resource;
  const paint = (sign: Detail["sign"], text: string): string =>
    colors[COLORS[sign]](`${sign} ${printable(text)}`);
  const place = /\/resourceGroups$/i.test(type) ? "" : ` in ${resourceGroup}`;
  // A child is shown under its parent, since "A/apiserver" alone says little.
  const path = /\/providers\/[^/]+\/(.+)$/i.exec(id)?.[1];
  const subject = (path ?? `${type.split("/").at(-1) ?? type}/${name}`) + place;
  const title = action === "leave" ? `leave ${subject} alone` : `${action} ${subject}`;
  return [
    paint(SIGNS[action], reason ? `${title}: ${reason}` : title),
    ...detailsOf(resource).map(({ sign, text }) =>
      sign === " " ? `      ${printable(text)}` : `    ${paint(sign, text)}`,
    ),
  ];
}

function summaryOf(resources: PreviewedResource[]): string {
  const count = (wanted: PreviewedResource["action"]): number =>
    resources.filter(({ action }) => action === wanted).length;
  const left = count("leave") > 0 ? `; ${count("leave")} left alone` : "";
  if (!resources.some(isWrite)) return `No changes in Azure${left}.`;
  const writes = (["create", "change", "delete"] as const).map((to) => `${count(to)} to ${to}`);
  return `Plan: ${writes.join(", ")}${left}.`;
}
