import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { kinds } from "../../../shared/kinds.ts";
import { apiVersionOf, type Kind } from "../../../shared/model/kind.ts";
import { testApi } from "./test-api.ts";

const widgets: Kind = {
  group: "example.com",
  versions: ["v2", "v1"],
  kind: "Widget",
  plural: "widgets",
  shortNames: ["wg"],
  namespaced: true,
  schema: z.strictObject({
    spec: z.strictObject({ size: z.int().default(1).describe("How big.") }),
  }),
  status: z.object({ replicas: z.int() }),
  scale: {
    desired: ["spec", "size"],
    observed: ["status", "replicas"],
    selector: ["status", "selector"],
  },
};

describe("a new row in the table of kinds", () => {
  const { send } = testApi({ kinds: [widgets] });

  it("is discovered, with its preferred version and its subresources", async () => {
    const { groups } = (await send("GET", "/apis")).body;
    expect(groups[0]).toMatchObject({ name: "example.com", preferredVersion: { version: "v2" } });
    expect((await send("GET", "/apis/example.com/v1")).body.resources).toMatchObject([
      { name: "widgets", kind: "Widget", shortNames: ["wg"], namespaced: true },
      { name: "widgets/status", kind: "Widget" },
      { name: "widgets/scale", kind: "Scale", group: "autoscaling", version: "v1" },
    ]);
  });

  it("has its own schemas in OpenAPI, where a defaulted field is optional", async () => {
    const { body } = await send("GET", "/openapi/v3/apis/example.com/v2");
    const { spec, status, metadata } = body.components.schemas["com.example.v2.Widget"].properties;
    expect(spec.properties.size).toMatchObject({ type: "integer", description: "How big." });
    expect(spec.required).toBeUndefined();
    expect(Object.keys(status.properties)).toEqual(["replicas"]);
    expect(metadata.required).toEqual(["name"]);
  });

  it("is not described until someone asks, and then only once", async () => {
    const read = vi.fn<() => Kind["schema"]>(() => widgets.schema);
    const api = testApi({
      kinds: [Object.defineProperty({ ...widgets }, "schema", { get: read })],
    });
    await api.send("GET", "/openapi/v3");
    expect(read).not.toHaveBeenCalled();
    await api.send("GET", "/openapi/v3/apis/example.com/v2");
    await api.send("GET", "/openapi/v3/apis/example.com/v2");
    expect(read).toHaveBeenCalledOnce();
  });
});

it("every served kind has a self-contained schema in each of its versions", async () => {
  const { send } = testApi({ kinds });
  const { paths } = (await send("GET", "/openapi/v3")).body;
  for (const kind of kinds) {
    for (const version of kind.versions) {
      const root = `${kind.group ? "apis" : "api"}/${apiVersionOf(kind, version)}`;
      const { components } = (await send("GET", paths[root].serverRelativeURL)).body;
      const gvk = [{ group: kind.group, version, kind: kind.kind }];
      expect(Object.values(components.schemas)).toContainEqual(
        expect.objectContaining({ "x-kubernetes-group-version-kind": gvk }),
      );
      expect(JSON.stringify(components)).not.toContain("$ref");
    }
  }
});

it("describes a kind as a CustomResourceDefinition, which cannot be written", async () => {
  const size = { name: "Size", description: "How big.", jsonPath: ".spec.size", value: () => 1 };
  const computed = { name: "Mood", description: "No field holds it.", value: () => "fine" };
  const { send } = testApi({ kinds: [{ ...widgets, columns: [size, computed] }] });
  const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  const { spec, status } = (await send("GET", `${definitions}/widgets.example.com`)).body;
  expect(spec).toMatchObject({
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets", shortNames: ["wg"] },
    versions: [
      { name: "v2", served: true, storage: true },
      { name: "v1", served: true, storage: false },
    ],
  });
  expect(spec.versions[0]).toMatchObject({
    schema: { openAPIV3Schema: { properties: { spec: { properties: { size: { default: 1 } } } } } },
    subresources: { status: {}, scale: { specReplicasPath: ".spec.size" } },
    additionalPrinterColumns: [{ name: "Size", jsonPath: ".spec.size" }, { name: "Age" }],
  });
  expect(status.conditions).toContainEqual(
    expect.objectContaining({ type: "Established", status: "True" }),
  );
  expect((await send("GET", `${definitions}/gadgets.example.com`)).code).toBe(404);
  expect((await send("POST", definitions, {})).body).toMatchObject({
    code: 405,
    message: expect.stringContaining("--skip-crds"),
  });
});
