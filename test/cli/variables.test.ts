import { Command } from "commander";
import { afterEach, expect, test, vi } from "vitest";
import { loadManifests } from "../../cli/apply/load.ts";
import { manifestOptions } from "../../cli/flags.ts";
import { formatDiagnostic } from "../../cli/manifests/diagnostic.ts";
import { readEntries } from "../../cli/manifests/entries.ts";
import { expandVariables } from "../../cli/manifests/variables.ts";
import { recordingTerminal } from "./terminal.ts";

const VALUES = {
  V: "v1.33.4+az",
  P: "/a/b/c.tar.gz",
  N: "My-Dev-ÉQUIPE",
  DOT: ".",
  BACK: "-2",
  HOME: "/home/me",
  LONG: "a".repeat(100_000),
};
const lookUp = (name) => new Map(Object.entries(VALUES)).get(name);

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["${V%.*}", "v1.33"],
  ["${V%%.*}", "v1"],
  ["${V#v}", "1.33.4+az"],
  ["${P##*/}", "c.tar.gz"],
  ["${P#*/}", "a/b/c.tar.gz"],
  ["${V#?[0-9].}", "33.4+az"],
  ["${V##[^0-9]}", "1.33.4+az"],
  ["${V#*}", "1.33.4+az"],
  ["${V%x*}", "v1.33.4+az"],
  ["${V%${DOT}*}", "v1.33"],
  ["${V/./_}", "v1_33.4+az"],
  ["${V//./_}", "v1_33_4+az"],
  ["${V//./}", "v1334+az"],
  ["${V/*/x}", "v1.33.4+az"],
  ["${V/+/$&}", "v1.33.4$&az"],
  ["${V/+/$$}", "v1.33.4$az"],
  ["${V/#v/V}", "V1.33.4+az"],
  ["${V/%az/x}", "v1.33.4+x"],
  ["${V/#1/x}", "v1.33.4+az"],
  ["${P//\\//-}", "-a-b-c.tar.gz"],
  ["${V/+/a/b}", "v1.33.4a/baz"],
  ["${N,,}", "my-dev-équipe"],
  ["${N,}", "my-Dev-ÉQUIPE"],
  ["${V^}", "V1.33.4+az"],
  ["${V^^}", "V1.33.4+AZ"],
  ["${#V} ${#N}", "10 14"],
  ["${V:1}", "1.33.4+az"],
  ["${V:1:4}", "1.33"],
  ["${V:${BACK}}", "az"],
  ["${V:99:2}", ""],
  ["${UNSET:=${V%%.*}-${N,,}}", "v1-my-dev-équipe"],
  ["${V:?missing}", "v1.33.4+az"],
  ["${1:-first}", "first"],
])("%s is %j", (source, text) => {
  const expansion = expandVariables(source, lookUp);
  expect(expansion).toMatchObject({ text, unresolved: [] });
  expect(expansion.replacementsIn(0, Infinity).filter(({ warning }) => warning)).toEqual([]);
});

test.each([
  ["${UNSET%.*}", "", "is not set"],
  ["${UNSET:?missing}", "missing", "is a default"],
  ["${V:+x}", "v1.33.4+az", "is a default"],
  ["${V: -2}", "v1.33.4+az", "whole number"],
  ["${V/#v/}", "v1.33.4+az", "empty replacement"],
  ["${V%[a-z]}", "v1.33.4+az", "pattern"],
])("%s is %j as in clusterctl, with a warning that a shell differs", (source, text, warning) => {
  const { entries } = readEntries({ file: "a.yaml", text: `a: "${source}"` }, lookUp);
  expect(entries[0].value).toEqual({ a: text });
  expect(entries[0].warnings().map(formatDiagnostic)).toEqual([expect.stringContaining(warning)]);
});

test.each([
  ["${UNSET,,}", "variable UNSET is not set"],
  ["${#UNSET}", "variable UNSET is not set"],
  ["${V/x}", "needs a second /"],
  ["${V:1:${BACK}}", "length is negative"],
  ["${V-x}", "${VAR-…} is not supported"],
  ["${LONG//a/${LONG}}", "too large"],
  [`\${LONG##${"*a".repeat(5000)}b}`, "too much work"],
  ["${#LONG}".repeat(20_000), "too much work"],
  ["${V%".repeat(50_000), "nested over"],
])("refuses form %#", (source, message) => {
  expect(expandVariables(source, lookUp).unresolved[0].message).toContain(message);
});

async function load(...args) {
  vi.stubEnv("HOME", "/home/me");
  vi.stubEnv("PORT", undefined);
  const command = new Command().exitOverride().configureOutput({ writeErr() {} });
  for (const option of manifestOptions()) command.addOption(option);
  command.parse(["-f", "test/fixtures/cases/shell-variables.yaml", ...args], { from: "user" });
  const { terminal, lines } = recordingTerminal();
  const { entries } = await loadManifests(command.opts(), "apply", terminal);
  return { script: entries[0].value.spec.template.spec.containers[0].command[2], lines };
}

test("a warning names each replacement in a pod template, and no value", async () => {
  const { script, lines } = await load();
  expect(script).toBe("echo $ > app.pid; exec app --dir /home/me/data --port 8080");
  expect(lines).toEqual([
    expect.stringMatching(
      /yaml:13: .*command\[2\]: .*\$\$, \$\{HOME\}, \$\{PORT\}.*--no-variables/,
    ),
  ]);
  expect(lines[0]).not.toMatch(/home\/me|8080/);
});

test("--no-variables leaves the text as it is", async () => {
  expect(await load("--no-variables")).toEqual({
    script: "echo $$ > app.pid; exec app --dir ${HOME}/data --port ${PORT:-8080}",
    lines: [],
  });
  await expect(load("--no-variables", "--env-file", "a.env")).rejects.toThrow("cannot be used");
});

test.each([
  ["a: &x ${V}\ntemplate: {spec: {containers: [{args: [*x]}]}}", ["${V}"]],
  ["template: {spec: {containers: []}} # ${V}\nname: ${V}", []],
  ['preKubeadmCommands: ["cp a ${HOME}/${V}", "kill $$"]', ["${HOME}", "$$"]],
  ["files:\n- content: |\n    echo $${A} $$(date) $$B ${V}\n    cd ${HOME}", ["${HOME}"]],
  ["owner: ${HOME}", []],
])("in %j, warns of %j", (text, names) => {
  const { entries } = readEntries({ file: "a.yaml", text }, lookUp);
  const named = entries[0].warnings().map(({ message }) => /^replaced (.*) here/.exec(message)[1]);
  expect(named).toEqual(names);
});
