import { describe, expect, it } from "vitest";
import { matches } from "../../../../shared/azure/reconcile/diff/compare.ts";
import { crate, gadget, ORIGIN, planned, widget, WidgetJob } from "./widget-job.ts";

const has = (properties: object) => ({ properties });
const refusal = (message: string, status = 400) => ({
  status,
  body: { error: { code: "Refused", message } },
});
const calls = ({ writes }: WidgetJob) =>
  writes.map(({ method, url }) => `${method} ${new URL(url).pathname.split("Widgets/")[1]}`);

describe("a job with its own types", () => {
  it("creates them in its order, leaves them alone, and deletes them in reverse", async () => {
    const job = new WidgetJob([planned(widget), planned(crate)]);
    await job.run();
    await job.run();
    expect(job.ready).toMatchObject({ type: "Ready", status: "True" });

    await job.delete();
    expect(calls(job)).toEqual([
      "PUT crates/a",
      "PUT widgets/a",
      "DELETE widgets/a",
      "DELETE crates/a",
    ]);
  });

  it("reports in Ready the failure of a type that has no condition of its own", async () => {
    const job = new WidgetJob([planned(widget), planned(gadget)]);
    job.answer = ({ method, url }) =>
      method === "PUT" && url.includes("gadgets") ? refusal("no gadgets here") : undefined;
    await job.run();

    const message = "gadget a: Refused: no gadgets here";
    expect(job.ready).toMatchObject({ status: "False", reason: "Failed", message });
  });

  it("patches only what changed, with the tags", async () => {
    const job = new WidgetJob([planned(gadget, has({ disk: { gb: 1, kind: "a" }, old: 1, b: 2 }))]);
    await job.run();
    job.resources = [planned(gadget, has({ disk: { gb: 2, kind: "a" }, old: null, b: 2 }))];
    await job.run();

    expect(calls(job)).toEqual(["PUT gadgets/a", "PATCH gadgets/a"]);
    expect(job.writes[1]?.body).toEqual({
      tags: { owner: "demo" },
      properties: { disk: { gb: 2 }, old: null },
    });
  });
});

describe("a comparison", () => {
  it.each([
    ["two SSH keys", { key: "ssh-rsa AAAB" }, { key: "ssh-rsa AAAC" }, false],
    ["keys that differ in case", { key: "ssh-rsa AAAB" }, { key: "ssh-rsa aaab" }, false],
    ["a reordered list", { args: ["a", "b"] }, { args: ["b", "a"] }, false],
    ["a longer list", { args: ["a", "a"] }, { args: ["a"] }, false],
    ["a missing false", {}, { spot: false }, false],
    ["a value that must be unset", { spot: false }, { spot: null }, false],
    ["an unset value", {}, { spot: null }, true],
    ["a field that Azure added", { key: "a", state: "b" }, { key: "a" }, true],
    ["a recased path", { size: "LARGE" }, { size: "Large" }, true],
    ["a recased id in a list", { nics: [{ id: "/A" }] }, { nics: [{ id: "/a" }] }, true],
    ["a field that only ends in id", { uid: "A" }, { uid: "a" }, false],
  ])("of %s", (_, actual, desired, isSame) => {
    expect(matches(widget, has(actual), has(desired), "")).toBe(isSame);
  });

  it("ignores order only for a type that says so", () => {
    expect(matches(widget, ["1", "2"], ["2", "1"], "zones")).toBe(true);
    expect(matches(crate, ["1", "2"], ["2", "1"], "zones")).toBe(false);
  });
});

describe("secret and write-only paths", () => {
  const withSecrets = (password: string, bootData = "hush-boot") =>
    planned(widget, has({ login: { user: "capi", password }, bootData }));

  it("are sent with every write, and a write-only one causes none", async () => {
    const job = new WidgetJob([withSecrets("hush-1")]);
    await job.run();
    job.resources = [withSecrets("hush-1", "hush-boot-2")];
    await job.run();
    expect(job.writes).toHaveLength(1);

    job.resources = [withSecrets("hush-2", "hush-boot-2")];
    await job.run();
    expect(job.writes.map(({ body }) => body?.properties)).toEqual([
      { login: { user: "capi", password: "hush-1" }, bootData: "hush-boot" },
      { login: { user: "capi", password: "hush-2" }, bootData: "hush-boot-2" },
    ]);
  });

  it("are in no plan, Event, condition or checkpoint, even if Azure quotes them", async () => {
    const job = new WidgetJob([withSecrets("hush-1")]);
    const creation = await job.preview();
    await job.run();
    job.resources = [withSecrets("hush-2", `hush-${"x".repeat(2000)}`)];
    const change = await job.preview();
    job.answer = ({ body }) => body && refusal(`invalid: ${JSON.stringify(body)}`);
    await job.run();
    const failed = job.ready;
    job.answer = () => undefined;
    await job.run();

    expect(creation.resources[0]?.body).toMatchObject(has({ bootData: "(secret)" }));
    expect(change.resources[0]?.changes).toEqual([
      { field: "login.password", from: "(secret)", to: "(secret)" },
    ]);
    expect(failed?.message).toContain('"user":"capi","password":"(secret)"');
    expect(job.events.at(-1)?.message).toContain("login.password");
    expect(JSON.stringify([creation, change, failed, job.events, job.saved])).not.toContain("hush");
  });

  it("are not quoted from a create that fails during a deletion", async () => {
    const job = new WidgetJob([withSecrets("hush-1")]);
    let body: object = { status: "Running" };
    job.answer = ({ method, url }) => {
      const headers = { "azure-asyncoperation": `${ORIGIN}/status` };
      if (method === "PUT") return { status: 202, headers };
      return url.endsWith("/status") ? { body } : undefined;
    };
    await job.run();
    body = { status: "Failed", ...refusal("hush-1 is too short").body };
    await job.delete();

    expect(job.events.map(({ message }) => message)).toContain("widget a: Refused: (secret)");
    expect(JSON.stringify([job.events, job.saved])).not.toContain("hush");
  });

  it("are not quoted when someone else's resource differs in them", async () => {
    const resource = withSecrets("hush-1");
    const job = new WidgetJob([resource]);
    job.azure.set(resource.id, has({ login: { user: "capi", password: "hush-theirs" } }));
    await job.run();

    expect(job.ready).toMatchObject({
      reason: "NotOwned",
      message: expect.stringContaining("login.password"),
    });
    expect(JSON.stringify([job.ready, job.events, job.saved])).not.toContain("hush");
  });
});

describe("an action", () => {
  const withAction = (action: object) => [planned(widget, {}, { actions: [action] })];
  const credentials = { body: { key: "hush" } };

  it("with no token is sent in each run, and its result is passed on and not stored", async () => {
    const results: unknown[] = [];
    const onResult = async (result: unknown) => results.push(result);
    const job = new WidgetJob(withAction({ name: "listKeys", onResult }));
    job.answer = ({ method }) => (method === "POST" ? credentials : undefined);
    await job.run();
    await job.run();

    expect(calls(job)).toEqual(["PUT widgets/a", ...Array(2).fill("POST widgets/a/listKeys")]);
    expect(results).toEqual([credentials.body, credentials.body]);
    expect(job.saved.join()).not.toContain("hush");
  });

  it("is sent once for each token", async () => {
    const job = new WidgetJob([]);
    for (const token of ["1", "1", "2"]) {
      job.resources = withAction({ name: "restart", token });
      await job.run();
    }
    expect(calls(job)).toEqual(["PUT widgets/a", ...Array(2).fill("POST widgets/a/restart")]);
  });

  it.each([
    ["Location", { location: `${ORIGIN}/result` }],
    ["both headers", { location: `${ORIGIN}/result`, "azure-asyncoperation": `${ORIGIN}/status` }],
  ])("that is long-running with %s holds up Ready until its result", async (_, headers) => {
    const results: unknown[] = [];
    const onResult = async (result: unknown) => results.push(result);
    const job = new WidgetJob(withAction({ name: "rotate", token: "1", onResult }));
    let isDone = false;
    job.answer = ({ method, url }) => {
      if (method === "POST") return { status: 202, headers };
      if (url.endsWith("/status")) return { body: { status: isDone ? "Succeeded" : "Running" } };
      if (url.endsWith("/result")) return isDone ? credentials : { status: 202 };
      return undefined;
    };
    await job.run();
    expect(job.ready).toMatchObject({ status: "False", reason: "Updating" });

    isDone = true;
    await job.run();
    expect(job.ready).toMatchObject({ status: "True" });
    expect(calls(job)).toEqual(["PUT widgets/a", "POST widgets/a/rotate"]);
    expect(results).toEqual([credentials.body]);
    expect(job.saved.join()).not.toContain("hush");
  });

  it("that fails reaches Ready, and is retried", async () => {
    const job = new WidgetJob(withAction({ name: "restart", token: "1" }));
    job.answer = ({ method }) => (method === "POST" ? refusal("busy", 409) : undefined);
    await job.run();
    expect(job.ready).toMatchObject({ status: "False", reason: "Retrying" });
    expect(job.writes.length).toBeGreaterThan(2);

    job.answer = () => undefined;
    await job.run();
    expect(job.ready).toMatchObject({ status: "True" });
  });
});
