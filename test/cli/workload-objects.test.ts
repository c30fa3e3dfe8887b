import { expect, test } from "vitest";
import { withoutWorkloadObjects } from "../../cli/apply/workload-objects.ts";
import { readEntries } from "../../cli/manifests/entries.ts";
import { recordingTerminal } from "./terminal.ts";

const object = (apiVersion: string, kind: string, rest = "") =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: shop}\n${rest}`;
const ROLLOUT = object("argoproj.io/v1alpha1", "Rollout");
const SERVICE = object("v1", "Service");
const TOKEN = "type: kubernetes.io/service-account-token\n";

function sift(documents: string[], purpose: "apply" | "delete" = "apply") {
  const { terminal, lines } = recordingTerminal();
  const reading = readEntries({ file: "a.yaml", text: documents.join("---\n") }, () => undefined);
  const { entries } = withoutWorkloadObjects(reading, purpose, terminal);
  return { kept: entries.map(({ value }) => value["kind"]), lines };
}

test("what belongs in the workload cluster is named by its place, and skipped", () => {
  expect(sift([SERVICE, object("route.openshift.io/v1", "Route"), ROLLOUT])).toEqual({
    kept: ["Rollout"],
    lines: [
      "a.yaml:2: Service shop belongs in the workload cluster, not in Slipway",
      "a.yaml:6: Route shop belongs in the workload cluster, not in Slipway",
      expect.stringMatching(/^Warning: skipping 2 objects .*oc apply/),
    ],
  });
  expect(sift([SERVICE, ROLLOUT], "delete").lines.at(-1)).toContain("oc delete");
});

test.each([
  ["a misspelt kind", object("argoproj.io/v1alpha1", "Rolout")],
  ["a misspelt core kind", object("v1", "Secrte")],
  ["a Rollout that still has a Deployment's apiVersion", object("apps/v1", "Rollout")],
  ["a token that has been filled in", object("v1", "Secret", `${TOKEN}data: {token: eA==}\n`)],
])("%s is left for admission to judge", (_, document) => {
  expect(sift([document, ROLLOUT])).toMatchObject({ kept: { length: 2 }, lines: [] });
});

test("a Secret that only the cluster can fill in is skipped", () => {
  expect(sift([object("v1", "Secret", TOKEN), ROLLOUT]).kept).toEqual(["Rollout"]);
});

test.each([[[SERVICE]], [[SERVICE, object("v1", "ConfigMap")]]])(
  "with none of Argo's objects it is an error that gives the same advice",
  (documents) => {
    expect(() => sift(documents)).toThrow(
      expect.objectContaining({
        message: expect.stringMatching(/oc apply.*Nothing was stored/),
        lines: [expect.stringContaining("a.yaml:2: Service shop belongs")],
      }),
    );
  },
);

test("an Etcd is told that it belongs in the workload cluster", () => {
  expect(() => sift([object("druid.gardener.cloud/v1alpha1", "Etcd")])).toThrow(
    expect.objectContaining({
      lines: ["a.yaml:2: Etcd shop belongs in the workload cluster, not in Slipway"],
    }),
  );
});

test("an autoscaler of a Rollout is told that it would scale nothing", () => {
  const autoscaler = (kind: string) =>
    object(
      "autoscaling/v2",
      "HorizontalPodAutoscaler",
      `spec: {scaleTargetRef: {kind: ${kind}}}\n`,
    );
  expect(sift([autoscaler("Rollout"), autoscaler("Deployment"), ROLLOUT]).lines).toEqual([
    expect.stringMatching(/^a.yaml:2: .* cannot scale a Rollout .*kubectl scale/),
    expect.stringContaining("belongs in the workload cluster"),
    expect.stringContaining("skipping 2 objects"),
  ]);
});
