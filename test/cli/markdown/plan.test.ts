import { expect, test } from "vitest";
import { renderMarkdown } from "../../../cli/markdown/plan.ts";
import { secretValues } from "../../../cli/markdown/secrets.ts";
import { secret } from "../../support/manifests.ts";

function planChanging(...values: string[]) {
  const objects = values.map((to, index) => ({
    object: `Cluster default/c${index}`,
    action: "change" as const,
    kind: "KubeadmConfigTemplate",
    namespace: "default",
    name: `t${index}`,
    changes: [{ field: "spec.command", to }],
  }));
  return { resources: [], warnings: [], objects };
}

test("a plan with nothing to do says so", () => {
  expect(renderMarkdown({ resources: [], warnings: [] }, [])).toEqual([
    "### Slipway plan: no changes",
    "",
    "```diff",
    "No changes in Azure.",
    "```",
  ]);
});

test("a user's text cannot leave the code block", () => {
  const text = "x\n````\n@team <img src=x> [a](b)\r```";

  const lines = renderMarkdown({ ...planChanging(text), warnings: [text] }, [])
    .join("\n")
    .split(/[\r\n]/);

  const open = lines.indexOf("`````diff");
  expect(lines.filter((line) => line.includes("`````"))).toEqual([lines[open], lines.at(-1)]);
  expect(lines.slice(0, open)).toEqual([
    "### Slipway plan: changes",
    "",
    "- Objects from classes: 1 to change",
    "- Warnings: 1",
    "",
  ]);
  expect(lines.join("\n")).toContain("@team <img src=x>");
});

test("Secrets' values and secret variables are hidden, even where a line is cut short", () => {
  const long = "s3cr3t".repeat(40);
  const encoded = { ...secret(""), data: { key: btoa('pass"word-1') } };
  const variables = new Map([
    ["REGISTRY_TOKEN", "token-from-ci"],
    ["LOCATION", "westeurope"],
  ]);
  const plan = planChanging(`a ${long}`, 'b pass"word-1', `c ${btoa("token-from-ci")} westeurope`);

  const lines = renderMarkdown(plan, secretValues([secret(long), encoded], variables));

  expect(lines.flatMap((line) => /spec\.command: (.*)/.exec(line)?.[1] ?? [])).toEqual([
    "a (secret)",
    "b (secret)",
    "c (secret) westeurope",
  ]);
});

test("the value that a rotated secret replaces is hidden too", () => {
  const plan = planChanging("login new-token-1");
  Object.assign(plan.objects[0].changes[0], { from: "login old-token-1" });

  expect(renderMarkdown(plan, ["new-token-1"]).join("\n")).toContain("(secret) -> login (secret)");
});

test("a large plan fits in a comment, and keeps its counts and what it deletes", () => {
  const objects = [{ object: "Cluster default/old", action: "delete", danger: "it is a cluster" }];
  const prune = { set: "fleet", doubts: [], networks: [], objects };
  const plan = planChanging(...Array.from({ length: 600 }, () => "船".repeat(150)));

  const text = renderMarkdown({ ...plan, prune }, []).join("\n");

  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toContain("600 to change");
  expect(text).toContain("only with `--prune-clusters`**: 1");
  expect(text).toContain("- prune Cluster default/old");
  expect(text).toMatch(/\n```\n\n\*\*\d+ more lines do not fit/);
});
