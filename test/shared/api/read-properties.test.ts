import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { LIST_PARAMETERS } from "../../../shared/api/listing.ts";
import { parseFieldSelector } from "../../../shared/api/selectors/fields.ts";
import { parseLabelSelector } from "../../../shared/api/selectors/labels.ts";
import { StatusError } from "../../../shared/api/status.ts";
import { secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const RUNS = { seed: 20_300_101, numRuns: 500 };
const PIECES = [
  ..."a 1 in notin ( ) , = == != ! < > / \\ ' \" # ? % . _ __proto__ credentials default".split(
    " ",
  ),
  ..." |\n|\0|é|metadata.name=|metadata.namespace=|involvedObject.name=".split("|"),
];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }),
  fc.string({ unit: "binary" }),
);

const world = new World();
beforeAll(() => world.api.apply(secret("hunter2")));

function outcomeOf(parse: () => unknown) {
  try {
    return Array.isArray(parse()) ? 200 : undefined;
  } catch (error) {
    return error instanceof StatusError ? error.status.code : error;
  }
}

it("any selector parses or is a bad request, however long", () => {
  const repeated = fc
    .tuple(text, text)
    .map(([unit, end]) => unit.repeat(8000 / (unit.length || 1)) + end);
  fc.assert(
    fc.property(fc.oneof({ arbitrary: text, weight: 20 }, repeated), (selector) => {
      expect(outcomeOf(() => parseLabelSelector(selector))).toBeOneOf([200, 400]);
      expect(outcomeOf(() => parseFieldSelector(selector, ["metadata.name"]))).toBeOneOf([
        200, 400,
      ]);
    }),
    RUNS,
  );
});

it("an escaped value comes back from a field selector as it went in", () => {
  fc.assert(
    fc.property(text, (value) => {
      const selector = `a=${value.replaceAll(/[\\,=]/g, "\\$&")}`;
      expect(parseFieldSelector(selector, ["a"])).toEqual([{ field: "a", equal: true, value }]);
    }),
    RUNS,
  );
});

it("any path with any query gets an answer or a 4xx Status", async () => {
  const segment = (usual: string) =>
    fc.oneof(fc.constant(usual), text.map(encodeURIComponent), fc.constant("%ff%"));
  const path = fc
    .tuple(
      segment("default"),
      fc.constantFrom("secrets", "events"),
      fc.option(segment("credentials"), { freq: 2 }),
    )
    .map((parts) => `/api/v1/namespaces/${parts.filter((part) => part !== null).join("/")}`);
  // A watch that is accepted answers in lines, and only as the clock moves.
  const names = fc.constantFrom(
    ...LIST_PARAMETERS.filter((name) => name !== "watch"),
    "resourceVersion",
  );
  const query = fc.array(fc.tuple(fc.oneof({ arbitrary: names, weight: 9 }, text), text), {
    maxLength: 2,
  });
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(path, fc.constantFrom("/api/v1/secrets", "/api/v1/events")),
      query,
      async (at, pairs) => {
        const { status, body } = await world.api.request(
          "GET",
          `${at}?${new URLSearchParams(pairs).toString()}`,
        );
        expect(status === 200 ? "ok" : `${status} ${body.kind}`).toMatch(/^(ok|4\d\d Status)$/);
      },
    ),
    RUNS,
  );
});

it.each(["/", "'", "#", "?", "' or RowKey ne '", "!"])(
  "a name with %j selects nothing",
  async (mark) => {
    for (const fields of [
      `metadata.name=credentials${mark}`,
      `metadata.namespace=default${mark}`,
    ]) {
      for (const path of [
        "/api/v1/secrets",
        "/api/v1/namespaces/default/secrets",
        "/api/v1/events",
      ]) {
        const { body } = await world.api.request(
          "GET",
          `${path}?fieldSelector=${encodeURIComponent(fields)}`,
        );
        expect(body.items).toEqual([]);
      }
    }
  },
);
