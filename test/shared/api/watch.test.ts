import { describe, expect, it } from "vitest";
import { jsonLog } from "../../../shared/runtime/log.ts";
import { collectionOf } from "../../support/api-client.ts";
import { Worker } from "../../support/worker.ts";
import { World } from "../../support/world.ts";
import { TOKEN } from "./test-api.ts";

const named = (name: string, labels = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, labels },
});
const DEMO = named("demo");
const BY_NAME = "fieldSelector=metadata.name=demo";

/** Lists, as an informer does, and then watches from where each answer leaves it. */
async function informer(selector: string, ...existing: (typeof DEMO)[]) {
  const world = new World({ SLIPWAY_API_TOKEN: TOKEN });
  const { api, settings, clock, tables, bus, azure } = world;
  await api.apply(...existing);

  // A worker of its own, as a watch may land on any instance, and so that its reads can be counted.
  const reads: string[] = [];
  const { app } = new Worker({
    settings,
    clock,
    tables,
    bus,
    azure,
    log: jsonLog(console),
    intercept({ label }, proceed) {
      reads.push(label);
      return proceed();
    },
  });
  const send = async (url: string) => {
    const headers = { authorization: `Bearer ${TOKEN}` };
    return (await app.api.fetch(new Request(`https://slipway.test${url}`, { headers }))).text();
  };
  const path = `${collectionOf(DEMO)}?${selector}`;
  let version: string = JSON.parse(await send(path)).metadata.resourceVersion;

  async function watch({
    from = version,
    meanwhile = async (): Promise<unknown> => undefined,
  } = {}) {
    const start = clock.now();
    let answered = false;
    const query = `watch=true&allowWatchBookmarks=true&resourceVersion=${from}`;
    const answer = send(`${path}&${query}`).finally(() => (answered = true));
    clock.after(100, () => void meanwhile());
    await world.until(() => answered);
    const events = (await answer)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    version = events.at(-1).object.metadata.resourceVersion;
    const changes = events.filter(({ type }) => type !== "BOOKMARK");
    return {
      took: clock.now() - start,
      seen: changes.map(({ type, object }) => `${type} ${object.metadata.name ?? object.code}`),
      uids: changes.map(({ object }) => object.metadata.uid),
    };
  }
  return { api, watch, reads };
}

describe("a watch of one object", () => {
  it("replays it after 2 s of nothing, at nine point reads", async () => {
    const { api, watch, reads } = await informer(BY_NAME, DEMO);
    reads.length = 0;
    const result = await watch({ meanwhile: () => api.apply(named("other")) });
    expect(result).toMatchObject({ took: 2000, seen: ["ADDED demo"] });
    expect(reads).toEqual(Array(9).fill("get object"));
  });

  it("ends at the first change, and the next one waits again", async () => {
    const { api, watch } = await informer(BY_NAME, DEMO);
    const result = await watch({ meanwhile: () => api.annotate(DEMO, { a: "b" }) });
    expect(result).toMatchObject({ took: 250, seen: ["ADDED demo", "MODIFIED demo"] });
    expect((await watch()).took).toBe(2000);
  });

  it("ends at once for a change made before it began", async () => {
    const { api, watch } = await informer(BY_NAME, DEMO);
    await api.annotate(DEMO, { a: "b" });
    expect(await watch()).toMatchObject({ took: 0, seen: ["ADDED demo"] });
    expect((await watch()).took).toBe(2000);
  });

  it("reports a deletion made before it began, once", async () => {
    const { api, watch } = await informer(BY_NAME, DEMO);
    await api.delete(DEMO);
    expect(await watch()).toMatchObject({ took: 0, seen: ["DELETED demo"] });
    expect(await watch()).toMatchObject({ took: 2000, seen: [] });
  });

  it.each(["before", "during"])(
    "tells an object recreated %s it from the old one",
    async (when) => {
      const { api, watch } = await informer(BY_NAME, DEMO);
      const { metadata: old } = await api.get(DEMO);
      const recreate = () => api.delete(DEMO).then(() => api.apply(DEMO));
      if (when === "before") await recreate();
      const { seen, uids } = await watch(when === "during" ? { meanwhile: recreate } : {});
      expect(seen.slice(-2)).toEqual(["DELETED demo", "ADDED demo"]);
      expect(uids.slice(-2)).toEqual([old.uid, (await api.get(DEMO)).metadata.uid]);
    },
  );

  it("waits for one that does not exist yet", async () => {
    const { api, watch } = await informer(BY_NAME);
    expect(await watch({ meanwhile: () => api.apply(DEMO) })).toMatchObject({
      took: 250,
      seen: ["ADDED demo"],
    });
  });

  it("resumes from the object's own version, until the object has gone", async () => {
    const { api, watch } = await informer(BY_NAME, DEMO);
    const from = (await api.get(DEMO)).metadata.resourceVersion;
    expect((await watch({ from })).took).toBe(2000);
    await api.delete(DEMO);
    expect(await watch({ from })).toMatchObject({ took: 0, seen: ["ERROR 410"] });
  });
});

describe("a watch of a collection", () => {
  const fleet = [named("a", { env: "prod" }), named("b", { env: "prod" }), named("c")];

  it("reports an object that leaves its selector as deleted", async () => {
    const { api, watch } = await informer("labelSelector=env=prod", ...fleet);
    const result = await watch({ meanwhile: () => api.apply(named("b", { env: "dev" })) });
    expect(result).toMatchObject({ took: 1000, seen: ["ADDED a", "ADDED b", "DELETED b"] });
    expect(await watch()).toMatchObject({ took: 2000, seen: ["ADDED a"] });
  });

  it("has the client list again when it cannot say which object went", async () => {
    const { api, watch } = await informer("", ...fleet);
    await api.delete(named("b"));
    expect((await watch()).seen).toEqual(["ERROR 410"]);
  });
});
