import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MAX_BODY_BYTES } from "../../../shared/model/admission/limits.ts";
import { aNetwork } from "./sample-kinds.ts";
import { DEMO, NETWORKS, testApi } from "./test-api.ts";

const YAML = { "content-type": "application/yaml" };
const HEAD = "apiVersion: example.com/v2\nkind: Network\n";

const postJson = (text: RequestInit["body"]) => testApi().raw("POST", NETWORKS, text);
const postYaml = (text: string) => testApi().raw("POST", NETWORKS, text, YAML);
const refusal = (message: string) => ({ code: 400, message: expect.stringContaining(message) });
const nested = (levels: number) => `{"a":${"[".repeat(levels - 1)}1${"]".repeat(levels - 1)}}`;

/** Each level refers nine times to the one before. */
function explosion(seed: string, level: (aliases: string) => string) {
  const levels = Array.from(
    { length: 30 },
    (_, n) => `l${n + 1}: &l${n + 1} ${level(Array(9).fill(`*l${n}`).join(", "))}`,
  );
  return [`l0: &l0 ${seed}`, ...levels].join("\n");
}

describe("JSON", () => {
  it("may have a byte order mark and a charset", async () => {
    const type = { "content-type": "Application/JSON; charset=utf-8" };
    const { code } = await testApi().raw(
      "POST",
      NETWORKS,
      `\uFEFF${JSON.stringify(aNetwork())}`,
      type,
    );
    expect(code).toBe(201);
  });

  it.each([
    ["", "the body is empty"],
    ["[]", "must be a map, not a list"],
    ['{"a": 1,}', "not valid JSON at position 8"],
    ['{"a": [{"b": "\\",{"}, {"b": 1, "\\u0062" : 2}]}', "a[1].b: duplicate key"],
    [new Uint8Array([0xff, 0xfe, 0x7b, 0]), "not UTF-8"],
  ])("is refused when it is %s", async (text, message) => {
    expect((await postJson(text)).body).toMatchObject(refusal(message));
  });
});

describe("YAML", () => {
  it("may have anchors, merge keys, CRLF and empty documents", async () => {
    const text = `---\n${HEAD}metadata: {name: demo, labels: &l {a: b}}\nspec:\n  location: x\n  tags: {<<: *l, c: d}\n---\n`;
    const { body } = await postYaml(text.replaceAll("\n", "\r\n"));
    expect(body.spec.tags).toEqual({ a: "b", c: "d" });
  });

  it.each([
    ["a duplicate key", "a:\n  b: 1\n  b: 2", "a.b: duplicate key"],
    ["bad syntax", "a: 1\n\tb: 2", "not valid YAML at line 2"],
    ["an unknown tag", "a: !custom 1", "not valid YAML at line 1"],
    ["two documents", "a: 1\n---\nb: 2", "several YAML documents"],
    ["a list as a key", "[a]: 1", "keys must be strings"],
    ["a merged scalar", "<<: 1", "must refer to maps"],
    ["a cycle", "a: &a [*a]", "a[0]: an alias must follow"],
    ["exploding text", explosion("lol", (aliases) => `[${aliases}]`), "aliases expand too far"],
    [
      "exploding empty lists",
      explosion("[]", (aliases) => `[${aliases}]`),
      "aliases expand too far",
    ],
    [
      "exploding merges",
      explosion("{}", (aliases) => `{<<: [${aliases}]}`),
      "aliases expand too far",
    ],
  ])("is refused for %s", async (_, text, message) => {
    expect((await postYaml(text)).body).toMatchObject(refusal(message));
  });
});

describe.each([
  ["JSON", postJson],
  ["YAML", postYaml],
])("a body in %s", (_, post) => {
  it("may nest 100 levels and no more", async () => {
    expect((await post(nested(100))).body.reason).toBe("Invalid");
    expect((await post(nested(101))).body).toMatchObject(refusal("more than 100 levels"));
    expect((await post(nested(400_000))).body).toMatchObject(refusal("more than 100 levels"));
  });

  it("may be 1 MiB and no more", async () => {
    const text = JSON.stringify(aNetwork({ tags: { a: "\n".repeat(500_000) } }));
    expect((await post(text.padEnd(MAX_BODY_BYTES))).code).toBe(201);
    expect((await post(text.padEnd(MAX_BODY_BYTES + 1))).code).toBe(413);
  });

  it("is not quoted in a syntax error", async () => {
    const { code, text } = await post('{"password": *hunter2}');
    expect(code).toBe(400);
    expect(text).not.toContain("hunter2");
  });
});

it("an endless body is cut off at the limit", async () => {
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
  expect((await postJson(endless)).code).toBe(413);
});

it.each([
  ["POST", NETWORKS, "text/plain"],
  ["PATCH", DEMO, "application/json"],
  ["PATCH", DEMO, "application/strategic-merge-patch+json"],
])("%s %s does not take %s", async (method, path, type) => {
  const { body } = await testApi().raw(method, path, "{}", { "content-type": type });
  expect(body).toMatchObject({
    code: 415,
    message: expect.stringContaining("must be application/"),
  });
});

it("no patch or YAML text is a server error", async () => {
  const { send, raw } = testApi();
  await send("POST", NETWORKS, aNetwork());
  const field = fc.constantFrom(
    "spec",
    "metadata",
    "kind",
    "name",
    "labels",
    "subnets",
    "tag",
    "constructor",
    "__proto__",
  );
  const map = (value: fc.Arbitrary<unknown>) => fc.dictionary(field, value, { maxKeys: 3 });
  const patch = map(fc.oneof(fc.jsonValue(), map(fc.jsonValue())));
  const text = fc.string({
    unit: fc.constantFrom(
      "a",
      " ",
      "\n",
      ": ",
      "- ",
      "&a ",
      "*a",
      "<<",
      "[",
      "]",
      "{",
      "}",
      "? ",
      "!!set ",
      "---",
    ),
  });

  await fc.assert(
    fc.asyncProperty(patch, text, async (changes, yaml) => {
      expect((await send("PATCH", DEMO, changes)).code).toBeLessThan(500);
      expect((await raw("PUT", DEMO, yaml, YAML)).code).toBeLessThan(500);
    }),
    { seed: 1, numRuns: 300 },
  );
});
