import { describe, expect, it } from "vitest";
import { admit } from "../../../shared/model/admission/admit.ts";
import { MAX_PROBLEMS } from "../../../shared/model/admission/limits.ts";
import { formatProblem } from "../../../shared/model/problem.ts";
import { aNetwork, kinds } from "./sample-kinds.ts";

function problemsOf(input: unknown) {
  const admission = admit(kinds, input);
  return admission.ok ? [] : admission.problems.map(formatProblem);
}

describe("an acceptable object", () => {
  it("is defaulted, and loses its nulls, its status and what a server had set", () => {
    const exported = { uid: "1", creationTimestamp: null, managedFields: [{}], labels: {} };
    const input = { ...aNetwork({ port: null }, exported), status: { ready: true } };
    const before = structuredClone(input);

    expect(admit(kinds, input)).toEqual({
      ok: true,
      kind: kinds[0],
      object: aNetwork({ tier: "Standard" }, { namespace: "default" }),
      warnings: [],
    });
    expect(input).toEqual(before);
  });

  it("has no namespace if its kind has none", () => {
    const input = { apiVersion: "v1", kind: "Namespace", metadata: { name: "a", namespace: "b" } };
    expect(admit(kinds, input)).toHaveProperty("object.metadata", { name: "a" });
  });
});

describe("one mistake is one problem", () => {
  it.each([
    [{ location: null }, "spec.location: is required"],
    [{ location: "" }, "spec.location: must not be empty"],
    [{ location: 1 }, "spec.location: must be a string, not a number; put it in quotes"],
    [{ location: null, locaton: "x" }, 'spec.locaton: unknown field; did you mean "location"?'],
    [{ colour: 1 }, "spec.colour: unknown field; remove it, or check its indentation"],
    [
      { subnets: [{ name: "a", cidr: "10.0.0.0/8" }] },
      'spec.subnets[0].cidr: unknown field; did you mean "cidrBlocks"?',
    ],
    [{ subnets: "a" }, "spec.subnets: must be a list, not a string"],
    [{ subnets: [null] }, "spec.subnets[0]: must be a map, not null"],
    [{ subnets: [{}] }, "spec.subnets[0].name: is required"],
    [{ tier: "Gold" }, 'spec.tier: must be "Basic" or "Standard", not "Gold"'],
    [{ port: 1.5 }, "spec.port: must be a whole number"],
    [{ port: 70000 }, "spec.port: must be at most 65535"],
    [{ port: Infinity }, "spec.port: is not a value that JSON can hold; write it as a string"],
    [{ surge: [] }, "spec.surge: must be a string or a number, not a list"],
  ])("in the spec: %j", (spec, problem) => {
    expect(problemsOf(aNetwork(spec))).toEqual([problem]);
  });

  it.each([
    [{ name: null }, "metadata.name: is required"],
    [{ name: "Demo" }, "metadata.name: must be at most 253 lower-case"],
    [{ name: "a".repeat(254) }, "metadata.name: must be at most 253"],
    [{ namespace: "a.b" }, "metadata.namespace: must be at most 63"],
    [{ lables: { a: "b" } }, 'metadata.lables: unknown field; did you mean "labels"?'],
    [{ labels: { "a/b/c": "" } }, 'metadata.labels["a/b/c"]: the key must'],
    [{ labels: { a: "b c" } }, "metadata.labels.a: the value must"],
    [{ annotations: { a: true } }, "metadata.annotations.a: must be a string, not a boolean"],
    [{ annotations: { a: "é".repeat(2 ** 17) } }, "metadata.annotations: must total at most"],
    [{ finalizers: ["a b"] }, "metadata.finalizers[0]: must be"],
  ])("in the metadata: case %#", (metadata, problem) => {
    expect(problemsOf(aNetwork({}, metadata))).toEqual([expect.stringContaining(problem)]);
  });

  it.each([
    [{ kind: "network" }, 'kind: unknown kind "network"; did you mean "Network"?'],
    [{ kind: "Pod" }, 'kind: unknown kind "Pod"; remove it, or use Network, Vault or Namespace'],
    [{ kind: undefined }, "kind: is required"],
    [{ apiVersion: 2 }, "apiVersion: must be a string, not a number"],
    [
      { apiVersion: "v3" },
      'apiVersion: Network is not served in "v3"; use "example.com/v2" or "example.com/v1"',
    ],
  ])("in the type: %j", (fields, problem) => {
    expect(problemsOf({ ...aNetwork(), ...fields })).toEqual([problem]);
  });
});

describe("several mistakes", () => {
  it("show together: a bad name, a misspelt field, a bad CIDR and an overlap", () => {
    const subnets = [
      { name: "a", cidrBlock: ["10.1.0.0/16"] },
      { name: "b", cidrBlocks: ["ten"] },
      { name: "c", cidrBlocks: ["10.2.0.0/16"] },
      { name: "d", cidrBlocks: ["10.2.0.0/16"] },
    ];
    expect(problemsOf(aNetwork({ subnets }, { name: "A" }))).toEqual([
      expect.stringContaining("metadata.name: must be"),
      'spec.subnets[0].cidrBlock: unknown field; did you mean "cidrBlocks"?',
      "spec.subnets[1].cidrBlocks[0]: must be a CIDR block",
      'spec.subnets[3].cidrBlocks[0]: 10.2.0.0/16 overlaps "c"',
    ]);
  });

  it("are not hidden by a misspelt required field", () => {
    const subnets = [{ name: "a" }, { name: "b" }];
    expect(problemsOf(aNetwork({ location: null, Location: "x", subnets }))).toEqual([
      'spec.Location: unknown field; did you mean "location"?',
      'spec.subnets[1].cidrBlocks[0]: 10.0.0.0/16 overlaps "a"',
    ]);
  });

  it.each([
    ["bad", { cidrBlocks: ["ten"] }],
    ["misspelt", { cidrBlock: ["10.1.0.0/16"] }],
    ["bad and misspelt", { cidrBlock: "ten" }],
  ])("do not include an overlap with the default of a %s range", (_, range) => {
    const faulty = { name: "a", ...range };
    const sound = { name: "b", cidrBlocks: ["10.0.0.0/16"] };
    expect(problemsOf(aNetwork({ subnets: [faulty, sound] }))).toHaveLength(1);
    expect(problemsOf(aNetwork({ subnets: [sound, faulty] }))).toHaveLength(1);
  });

  it("are capped, with a count of the rest", () => {
    const subnets = Array.from({ length: 1000 }, () => ({}));
    const problems = problemsOf(aNetwork({ subnets }));
    expect(problems).toHaveLength(MAX_PROBLEMS);
    expect(problems.at(-1)).toBe("and 951 more problems");
  });
});

describe("hostile input", () => {
  it("never has a secret's values quoted back", () => {
    const vault = { apiVersion: "v1", kind: "Vault", metadata: { name: "a" } };
    const problems = problemsOf({ ...vault, type: "hunter2", data: { a: "hunter2!" } });
    expect(problems).toEqual(['type: must be "Opaque"', "data.a: must be valid base64"]);
  });

  it("cannot set a prototype", () => {
    const tags = JSON.parse('{"__proto__": {"polluted": "yes"}}');
    expect(problemsOf(aNetwork({ tags }))).toEqual([
      "spec.tags.__proto__: is not allowed as a key; remove it",
    ]);
    expect({}).not.toHaveProperty("polluted");
  });

  it("is refused when it contains itself", () => {
    const tags: Record<string, unknown> = {};
    tags.self = tags;
    expect(problemsOf(aNetwork({ tags }))).toEqual(["is nested more than 100 levels deep"]);
  });

  it.each([[null], ["text"], [[]]])("is refused when it is %j", (input) => {
    expect(problemsOf(input)).toEqual([expect.stringContaining("must be a map with apiVersion")]);
  });
});
