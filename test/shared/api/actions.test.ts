import { describe, expect, it } from "vitest";
import { z } from "zod";
import type { Action } from "../../../shared/model/action.ts";
import type { Kind } from "../../../shared/model/kind.ts";
import { kinds } from "./sample-kinds.ts";
import { testApi, TOKEN } from "./test-api.ts";

const GATES = "/apis/example.com/v1/namespaces/default/gates";
const KEY = { group: "example.com", kind: "Gate", namespace: "default", name: "demo" };

const open: Action<unknown, { width?: number }> = {
  description: "Opens it.",
  parameters: z.strictObject({ width: z.int().min(1).optional() }),
  take(object, { id, by, parameters }) {
    if (object.metadata.labels?.["locked"]) return { refusal: "it is locked" };
    if (object["status"]) return { message: "it is open already" };
    return { object: { ...object, status: { id, by, ...parameters } }, message: "it opens" };
  },
};

const gates: Kind = {
  group: "example.com",
  versions: ["v1"],
  kind: "Gate",
  plural: "gates",
  namespaced: true,
  schema: z.strictObject({}),
  actions: { open },
};

async function withGate(labels = {}) {
  const tokens = ["operator:default", "operator:other", "reader"].map((role) => ({
    name: role,
    token: `token-of-${role}`,
    roles: [role],
  }));
  tokens.push({ name: "tester", token: TOKEN, roles: ["admin"] });
  const api = testApi({ kinds: [...kinds, gates], auth: { tokens, entra: undefined } });
  const metadata = { name: "demo", labels };
  await api.send("POST", GATES, { apiVersion: "example.com/v1", kind: "Gate", metadata });
  const openAs = (role: string, body?: string) =>
    api.raw("POST", `${GATES}/demo/open`, body, { authorization: `Bearer token-of-${role}` });
  return { ...api, openAs, stored: async () => (await api.controlPlane.get(KEY))! };
}

describe("an action over HTTP", () => {
  it("is stored and logged under the operator's name, and leaves the spec's author", async () => {
    const { openAs, stored, logged } = await withGate();
    const { code, body } = await openAs("operator:default", '{"width": 2}');

    expect([code, body.message]).toEqual([202, "it opens"]);
    expect(await stored()).toMatchObject({
      metadata: { generation: 1, annotations: { "slipway.dev/changed-by": "tester" } },
      status: { id: body.details.request, by: "operator:default", width: 2 },
    });
    expect(JSON.parse(logged.at(-1)!)).toMatchObject({ action: "open", by: "operator:default" });
  });

  it.each(["reader", "operator:other"])("is forbidden to %s", async (role) => {
    const { openAs, stored } = await withGate();
    expect((await openAs(role)).code).toBe(403);
    expect((await stored()).status).toBeUndefined();
  });

  it("needs no body, and stores nothing when it is repeated", async () => {
    const { openAs, controlPlane } = await withGate();
    await openAs("operator:default");
    const { code, body } = await openAs("operator:default");
    expect([code, body.message, body.details]).toEqual([202, "it is open already", {}]);
    expect(controlPlane.saves).toBe(2);
  });

  it("stores nothing in a dry run", async () => {
    const { send, stored } = await withGate();
    const { body } = await send("POST", `${GATES}/demo/open?dryRun=All`);
    expect(body.message).toBe("it opens (dry run)");
    expect((await stored()).status).toBeUndefined();
  });

  it("is judged again when another write lands first", async () => {
    const { send, controlPlane, stored } = await withGate();
    const before = await stored();
    controlPlane.beforeSave = () => {
      controlPlane.write({ ...before, metadata: { ...before.metadata, labels: { locked: "1" } } });
    };
    const { code, body } = await send("POST", `${GATES}/demo/open`);
    expect([code, body.reason, body.message]).toEqual([409, "Conflict", "it is locked"]);
  });

  it.each([
    [{ widht: 2 }, "widht", 'did you mean "width"?'],
    [{ width: "2" }, "width", "string"],
    [{ width: 0 }, "width", "1"],
  ])("refuses %j by field", async (parameters, field, message) => {
    const { send, stored } = await withGate();
    const { code, body } = await send("POST", `${GATES}/demo/open`, parameters);
    expect(code).toBe(422);
    expect(body.details.causes).toMatchObject([
      { field, message: expect.stringContaining(message) },
    ]);
    expect((await stored()).status).toBeUndefined();
  });

  it("is not found for a missing object or action, and takes only POST", async () => {
    const { send } = await withGate();
    expect((await send("POST", `${GATES}/other/open`)).code).toBe(404);
    expect((await send("POST", `${GATES}/demo/shut`)).code).toBe(404);
    expect((await send("GET", `${GATES}/demo/open`)).code).toBe(405);
  });

  it("shows in discovery, and in OpenAPI with its parameters", async () => {
    const { send } = await withGate();
    expect((await send("GET", "/apis/example.com/v1")).body.resources).toContainEqual(
      expect.objectContaining({ name: "gates/open", verbs: ["create"] }),
    );
    const { paths } = (await send("GET", "/openapi/v3/apis/example.com/v1")).body;
    const { post } = paths["/apis/example.com/v1/namespaces/{namespace}/gates/{name}/open"];
    expect(post.requestBody.content["application/json"].schema.properties).toHaveProperty("width");
  });
});
