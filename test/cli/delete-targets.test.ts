import { expect, test } from "vitest";
import { labelOf } from "../../cli/apply/drafts.ts";
import { targetsIn, targetsNamed } from "../../cli/delete/targets.ts";
import { readEntries } from "../../cli/manifests/entries.ts";

function targets(text: string, namespace?: string) {
  const reading = readEntries({ file: "a.yaml", text }, () => undefined);
  return targetsIn(reading, namespace).map(labelOf);
}

const cluster = (rest: string, apiVersion = "cluster.x-k8s.io/v1beta1") =>
  `{apiVersion: ${apiVersion}, kind: Cluster, ${rest}}`;

test.each([
  ["an unknown field", cluster("metadata: {name: a}, spec: {nonsense: 1}")],
  ["an unset variable", cluster('metadata: {name: a, labels: {b: "${B}"}}, spec: "${C}"')],
  ["a list", `{kind: List, items: [${cluster('metadata: {name: a}, spec: "${C}"')}]}`],
  ["an old version", cluster("metadata: {name: a}", "cluster.x-k8s.io/v1alpha3")],
])("a manifest with %s still names its object", (_, text) => {
  expect(targets(text)).toEqual(["Cluster default/a"]);
  expect(targets(text, "team")).toEqual(["Cluster team/a"]);
});

test.each([
  ["no name", cluster("metadata: {}")],
  ["an unset name", cluster('metadata: {name: "${A}"}')],
  ["an unset name behind an alias", cluster('spec: &a "${A}", metadata: {name: *a}')],
  ["an unset namespace", cluster('metadata: {name: a, namespace: "${A}"}')],
  ["another namespace than -n", cluster("metadata: {name: a, namespace: other}")],
  ["another group's kind", cluster("metadata: {name: a}", "postgresql.cnpg.io/v1")],
  ["broken syntax", "kind: [Cluster"],
])("a manifest with %s stops the whole deletion", (_, text) => {
  const sound = cluster("metadata: {name: b}");
  expect(() => targets(`${sound}\n---\n${text}`, "team")).toThrow(/[1-9].*Nothing was deleted/);
});

test.each([[[]], [["cluster"]], [["cluster", ""]], [["cluster/"]], [["cluster/a", "secret"]]])(
  "the words %j delete nothing",
  (words) => expect(targetsNamed(words, {})).rejects.toThrow(/name/i),
);
