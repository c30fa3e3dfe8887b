import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { checkDraft, draftsOf } from "../../cli/apply/drafts.ts";
import { formatDiagnostic } from "../../cli/manifests/diagnostic.ts";
import { readManifests } from "../../cli/manifests/read.ts";

const root = await mkdtemp(join(tmpdir(), "slipway-reader-"));
afterAll(() => rm(root, { recursive: true }));

type Files = Record<string, string | Buffer>;

/** Reads the files as `-f` would, those ending in .env as `--env-file` would. */
async function read(files: Files, environment = {}, paths = Object.keys(files)) {
  const folder = await mkdtemp(join(root, "case-"));
  await mkdir(join(folder, "sub"));
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const full = paths.map((path) => join(folder, path));
  const reading = await readManifests({
    files: full.filter((path) => !path.endsWith(".env")),
    envFiles: full.filter((path) => path.endsWith(".env")),
    environment,
  });
  const { drafts, problems } = draftsOf(reading);
  const show = (found) => formatDiagnostic(found).replaceAll(`${folder}/`, "");
  return {
    values: reading.entries.map(({ value }) => value),
    overridden: reading.overridden,
    problems: reading.problems.map(show),
    allProblems: [...problems, ...drafts.flatMap((draft) => checkDraft(draft))].map(show),
    order: drafts.map(({ address }) => address.kind.kind),
  };
}

const example = await readFile("examples/cluster.yaml", "utf8");

describe("the same objects, written another way", () => {
  const clean = "a: é\nb:\n  c: |\n    x\n---\nd: [1]\n";
  const objects = [{ a: "é", b: { c: "x\n" } }, { d: [1] }];
  const utf16 = (text: string) => Buffer.from(text, "utf16le");

  test.each<[string, string | Buffer]>([
    ["clean", clean],
    ["a BOM", `\uFEFF${clean}`],
    ["joined files that each had a BOM", `\uFEFF${clean.replace("---", "\uFEFF---")}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["UTF-16 LE", utf16(`\uFEFF${clean}`)],
    ["UTF-16 BE", utf16(`\uFEFF${clean}`).swap16()],
    ["UTF-16 LE without a BOM", utf16(clean)],
    ["UTF-16 BE without a BOM", utf16(clean).swap16()],
    ["empty documents", `---\n# nothing\n---\n${clean}---\n...\n---\nnull\n`],
    ["a JSON array with tabs", JSON.stringify(objects, null, "\t")],
    ["JSON lines", objects.map((object) => JSON.stringify(object)).join("\n")],
    ["indented JSON in a row", objects.map((object) => JSON.stringify(object, null, 2)).join("")],
    ["a List", JSON.stringify({ apiVersion: "v1", kind: "List", items: objects })],
  ])("%s", async (_, content) => {
    expect(await read({ "a.yaml": content })).toMatchObject({ values: objects, problems: [] });
  });
});

test.each<[string, string, unknown]>([
  ["an alias", "a: &x {n: 1}\nb: *x", { n: 1 }],
  ["a merge, under the map's own keys", "a: &x {n: 1, m: 1}\nb: {n: 2, <<: *x}", { n: 2, m: 1 }],
  ["several merges, the first winning", "b: {<<: [{n: 1}, {n: 2, m: 2}]}", { n: 1, m: 2 }],
  ["YAML 1.1 booleans", 'b: [yes, Off, "no"]', [true, false, "no"]],
  ["an octal file mode", "b: 0644", 420],
  ["a date as text", "b: 2030-01-01", "2030-01-01"],
  ["__proto__ as a plain key", "b: {__proto__: {n: 1}}", JSON.parse('{"__proto__":{"n":1}}')],
])("reads %s", async (_, text, expected) => {
  const { values, problems } = await read({ "a.yaml": text });
  expect(problems).toEqual([]);
  expect(values[0]?.["b"]).toEqual(expected);
});

test.each<[string, unknown]>([
  ["${SET}", "x"],
  ["${ SET }", "x"],
  ["${COUNT}", 3],
  ["a${EMPTY}b", "ab"],
  ["${SET:=d}", "x"],
  ["${EMPTY:=d}", "d"],
  ["${UNSET:-d}", "d"],
  ["${UNSET=d}", "d"],
  ['${UNSET:=""}', ""],
  ["${UNSET:=${ALSO:-${SET}}-vnet}", "x-vnet"],
  ["${SET:=${UNSET}}", "x"],
  ["${toString:=d}", "d"],
  ["$SET $(date) 5$", "$SET $(date) 5$"],
  ["$${SET} $$", "${SET} $"],
  ["${TRICKY}", "${SET}"],
  ["1 # ${UNSET}", 1],
])("expands %s", async (text, expected) => {
  const environment = { SET: "x", EMPTY: "", COUNT: "3", TRICKY: "${SET}" };
  const result = await read({ "a.yaml": `a: ${text}` }, environment);
  expect(result).toMatchObject({ values: [{ a: expected }], problems: [] });
});

describe("env files", () => {
  test.each<[string | Buffer, string]>([
    ["# note\n\nexport A=x # why\n", "x"],
    ["\uFEFFA = x \r\n", "x"],
    [Buffer.from("\uFEFFA=x\r\n", "utf16le"), "x"],
    ['A="a \\"b\\" # c" # d', 'a "b" # c'],
    ["A='${B} \\n'", "${B} \\n"],
    ["A=pa$$word#1==", "pa$$word#1=="],
    ["B=x\nA=${B}-vnet", "x-vnet"],
    ['A="one\n  two"', "one\ntwo"],
    ["A=1\nA=2", "2"],
  ])("reads %j", async (content, expected) => {
    const result = await read({ "a.yaml": "a: |-\n  ${A}", "a.env": content });
    expect(result).toMatchObject({ values: [{ a: expected }], problems: [] });
  });

  test("the environment wins over later files, and those over earlier ones", async () => {
    const files = { "a.yaml": "a: ${A}${B}", "1.env": "A=no\nB=no", "2.env": "B=b" };
    const result = await read(files, { A: "a" });
    expect(result).toMatchObject({ values: [{ a: "ab" }], overridden: ["A"] });
  });

  test("a bad line is located and not quoted", async () => {
    const { problems } = await read({ "a.env": 'A="1\n2"\nhunter2\nB="hunter2' });
    expect(problems).toEqual([
      "a.env:3: expected NAME=value",
      expect.stringMatching(/^a\.env:4: the quoted value must end/),
    ]);
  });

  test("a missing one is the only problem", async () => {
    const { problems } = await read({ "a.yaml": "a: ${A}" }, {}, ["a.yaml", "gone.env"]);
    expect(problems).toEqual(["gone.env: no such file or folder"]);
  });
});

const aliasBomb = Array.from({ length: 30 }, (_, level) =>
  level === 0 ? "a0: &a0 [x]" : `a${level}: &a${level} [${`*a${level - 1},`.repeat(9)}]`,
).join("\n");
const aliasChain = Array.from({ length: 200 }, (_, level) =>
  level === 0 ? "a0: &a0 [x]" : `a${level}: &a${level} [*a${level - 1}]`,
).join("\n");

test.each<[string, string | Buffer, RegExp]>([
  ["a duplicate key", "a:\n  b: 1\n  b: 2", /^a.yaml:3: a.b: duplicate key/],
  ["a duplicate JSON key", '{"a":1}\n{"b":1,\n"b":2}', /^a.yaml:3: b: duplicate key/],
  ["an unset variable", "a:\n- b: x${V}", /^a.yaml:2: a\[0\].b: variable V is not set/],
  ["an unset variable in a default", "a: ${A:=${B}}", /^a.yaml:1: a: variable B is not set/],
  ["an unset variable in a block", "a: |\n  x\n  ${V}", /^a.yaml:3: a: variable V/],
  ["an unset variable as a key", "a:\n  ${V}: 1", /^a.yaml:2: a: variable V/],
  ["a line after a long value", "a: |\n  ${LINES}\nb: ${V}", /^a.yaml:3: b: variable V/],
  ["another operator", "a: ${V-x}", /^a.yaml:1: a: \$\{VAR-…\} is not supported/],
  ["an unclosed variable", "a: ${V:=x\nb: 1", /^a.yaml:1: a: a \$\{ is never closed/],
  ["endless defaults", `a: ${"${A:=".repeat(50_000)}`, /defaults are nested over/],
  ["a tab", "a:\n\tb: 1", /^a.yaml:2: syntax error: tabs/],
  ["an unclosed quote", 'a: 1\nb: "x\nc: 1\nd: 1\n', /^a.yaml:2: syntax error/],
  ["a Markdown fence", "```yaml\na: 1\n```", /^a.yaml:1: .*Markdown fence/],
  ["a no-break space", "a:\u00a01\nb: 1", /^a.yaml:1: .*no-break space/],
  ["a comment in JSON", '// note\n{"a": 1}', /^a.yaml:1: .*JSON has none/],
  ["a template", "a: {{ .Values.a }}", /^a.yaml:1: a: a key must be plain text/],
  ["an alias of itself", "a: &a [*a]", /^a.yaml:1: a\[0\]: no anchor/],
  ["infinity", "a: .inf", /^a.yaml:1: a: is not a number/],
  ["plain text", "hello", /^a.yaml:1: expected an object/],
  ["Latin-1", Buffer.from("a: 1\nb: é!", "latin1"), /^a.yaml:2: .* not UTF-8/],
  ["a binary file", Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0xff]), /^a.yaml: is not a text/],
  ["a huge file", Buffer.alloc(9 * 2 ** 20, "#"), /^a.yaml: is over 8 MiB/],
  ["a huge object", `a: ${"é".repeat(2 ** 19)}`, /^a.yaml:1: .* limit of 1 MiB/],
  ["millions of values", `b: 1\n---\na: [${"1,".repeat(4e6)}]`, /^a.yaml:2: .* limit of 1 MiB/],
  ["101 levels", `a: ${"[".repeat(100)}${"]".repeat(100)}`, /nested over 100 levels/],
  ["endless brackets", "[".repeat(1e6), /^a.yaml:1: is nested over 100 levels/],
  ["endless dashes", "- ".repeat(1e6), /^a.yaml:1: is nested over 100 levels/],
  ["depth made of aliases", aliasChain, /nested over 100 levels/],
  ["an alias explosion", aliasBomb, /^a.yaml:\d+: aliases expand/],
])("refuses %s", async (_, content, expected) => {
  const { problems } = await read({ "a.yaml": content }, { LINES: "1\n  2\n  3" });
  expect(problems).toEqual([expect.stringMatching(expected)]);
});

test("the size limit is for each object of a List", async () => {
  const items = Array(3).fill({ a: "x".repeat(2 ** 19) });
  const { values } = await read({ "a.json": JSON.stringify({ kind: "List", items }) });
  expect(values).toHaveLength(3);
});

test("accepts 100 levels", async () => {
  const { problems } = await read({ "a.yaml": `a: ${"[".repeat(99)}1${"]".repeat(99)}` });
  expect(problems).toEqual([]);
});

test.each([
  '"hunter2',
  '"\\hunter2"',
  "*hunter2",
  "!hunter2",
  "|hunter2",
  "@hunter2",
  "hunter2: x",
  "'a' hunter2",
  "[hunter2]",
  "${hunter2!}",
])("never quotes a Secret's value written as %s", async (value) => {
  const secret = `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  key: ${value}\n`;
  const { allProblems } = await read({ "a.yaml": secret });
  expect(allProblems[0]).toMatch(/^a.yaml:5: /);
  expect(allProblems.join()).not.toContain("unter2");
});

test("a folder gives its manifests by name, and a file named twice counts once", async () => {
  const files = {
    "sub/b.yml": "n: 2",
    "sub/a.json": '{"n":1}',
    "sub/c.md": "#",
    "sub/.d.yaml": "[",
  };
  const result = await read(files, {}, ["sub", "sub/a.json"]);
  expect(result).toMatchObject({ values: [{ n: 1 }, { n: 2 }], problems: [] });
});

describe("with the objects checked", () => {
  const lineOf = (text: string) => example.slice(0, example.indexOf(text)).split("\n").length;

  test("the example is valid, and is written dependencies first", async () => {
    expect(await read({ "a.yaml": example })).toMatchObject({
      allProblems: [],
      order: ["AzureClusterIdentity", "Cluster", "AzureCluster"],
    });
  });

  test("every problem in every file is found at once", async () => {
    const { allProblems } = await read({
      "a.yaml": example.replace("additionalTags", "additonalTags").replace("16.0/20", "0.0/20"),
      "b.yaml": "a: [\n---\napiVersion: v1\nkind: Secert\nmetadata: {name: a}",
      "c.yaml": "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata:\n  name: harbour",
    });
    const report = allProblems.join("\n");
    expect(report).toContain(`a.yaml:${lineOf("additionalTags")}: spec.additonalTags: `);
    expect(report).toContain(`a.yaml:${lineOf("16.0/20")}: spec.networkSpec.subnets[1].cidrBlocks`);
    expect(report).toMatch(/b.yaml:\d: syntax error/);
    expect(report).toContain("b.yaml:4: kind: unknown kind");
    expect(report).toContain("c.yaml:4: metadata.name: Cluster default/harbour is already defined");
  });

  test("an unset variable causes no other problem", async () => {
    const text = example.replaceAll(/:=[^}]*/g, "").replace("10.20.0.0/16", "${CIDR}");
    const { allProblems } = await read({ "a.yaml": text });
    expect(allProblems).toEqual(Array(9).fill(expect.stringMatching(/variable \w+ is not set/)));
  });
});
