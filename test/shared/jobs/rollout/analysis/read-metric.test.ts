import { rootCertificates } from "node:tls";
import { describe, expect, it } from "vitest";
import { admit } from "../../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";
import { workloadCluster } from "../../../../support/kubeconfig.ts";
import { metric, PROMETHEUS, success, type Scripted } from "./prometheus.ts";
import { RUN, started } from "./runs.ts";

const args = [{ name: "s", valueFrom: { secretKeyRef: { name: "prom", key: "s" } } }];
const headers = [{ key: "Authorization", value: "{{args.s}}" }];
const secret = (s: string) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "prom" },
  stringData: { s },
});
const refusal = (error: string) => ({
  status: 400,
  body: JSON.stringify({ status: "error", error }),
});
const asking = (prometheus: object, fields: object = {}) => ({
  args,
  metrics: [metric({ consecutiveErrorLimit: 0, ...fields }, prometheus)],
});

describe("a query", () => {
  it.each<[Scripted, object, string]>([
    [{ status: 401, body: "Unauthorized" }, {}, "401: the token"],
    [{ status: 403, body: "<html>" }, {}, "403: the token"],
    [{ status: 200, body: "<html>" }, {}, "does not answer as Prometheus would"],
    [refusal("parse error at char 4"), {}, "400: parse error at char 4"],
    [success("string", [0, "1"]), {}, "must give numbers"],
    ["hang", { timeout: 3 }, "did not answer within 3 s"],
    ["hang", { timeout: 600 }, "did not answer within 25 s"],
    [1, { address: "https://gone.test" }, "cannot reach gone.test"],
    [1, { headers }, "Secret default/prom"],
  ])(
    "answered with %j is an Error, even with no condition (%j)",
    async (answer, options, message) => {
      const run = await started(asking(options, { successCondition: undefined }), [answer]);
      expect(await run.verdict()).toMatchObject({
        phase: "Error",
        message: expect.stringContaining(message),
      });
    },
  );

  it("over a range flattens the matrix, and signs in with basicAuth", async () => {
    const rangeQuery = { start: 'now() - duration("5m")', end: "now()", step: "1m" };
    const authentication = { basicAuth: { username: "me", password: "{{args.s}}" } };
    const series = ["1", "+Inf"].map((value) => ({
      values: [
        [0, value],
        [60, "2e-3"],
      ],
    }));
    const spec = asking({ rangeQuery, authentication, insecure: true });
    const run = await started(spec, [success("matrix", series)], secret("pw"));

    expect((await run.measured(1)).measurements[0]!.value).toBe("[1,0.002,+Inf,0.002]");
    const { request, at } = run.prometheus.queries[0]!;
    expect(request.url.pathname).toBe("/api/v1/query_range");
    expect(Number(request.url.searchParams.get("start"))).toBeCloseTo(at / 1000 - 300);
    expect(request).toMatchObject({
      headers: { authorization: `Basic ${btoa("me:pw")}` },
      tls: { insecure: true },
    });
  });

  it("that is too long for a URL is posted", async () => {
    const query = `up{a="${"&".repeat(3000)}"}`;
    const run = await started(asking({ query }));
    await run.verdict();
    expect(run.prometheus.queries).toMatchObject([{ query, request: { method: "POST" } }]);
  });
});

describe("a secret", () => {
  it("is sent as it is, and read again for each measurement", async () => {
    const run = await started(asking({ headers }, { interval: "5s" }), [1], secret("Bearer one\n"));
    await run.measured(1);
    await run.world.api.apply(secret("two"));
    await run.measured(2);
    const sent = run.prometheus.queries.map(({ request }) => request.headers.authorization);
    expect(sent).toEqual(["Bearer one", "two"]);
  });

  it.each([
    [{ headers }, "Bearer hunter2"],
    [{ headers }, "hunter2\nmore"],
    [{ query: 'up{key="{{args.s}}"}' }, "hunter2-and-more"],
    [{ address: "{{args.s}}" }, "https://hunter2.test/path"],
    [{ address: "{{args.s}}" }, "https://hunter2.ns.svc"],
    [{ address: "{{args.s}}" }, "hunter2"],
  ])("in %j shows in no status, event, run, message or log", async (options, value) => {
    const { world, verdict } = await started(
      asking(options),
      [refusal("bad hunter2")],
      secret(value),
    );
    const status = await verdict();
    const seen = [status, await world.api.events(RUN), await world.api.runs(RUN), world.logs];

    expect(status.phase).toBe("Error");
    expect(JSON.stringify([seen, world.bus.sent])).not.toContain("hunter2");
  });
});

describe("an in-cluster address", () => {
  const from = "https://thanos.monitoring.svc:9091";
  const ca = rootCertificates[0]!;
  const mapped = (...addresses: object[]) => workloadCluster(undefined, { addresses });

  it("goes where the WorkloadCluster maps it, with that CA", async () => {
    const address = "https://thanos.monitoring.svc.cluster.local:9091/sub?namespace=a";
    const cluster = mapped({ from, to: PROMETHEUS, caBundle: btoa(ca), serverName: "thanos" });
    const run = await started(asking({ address, insecure: true }), [1], ...cluster);

    expect((await run.verdict()).phase).toBe("Successful");
    const { url, tls } = run.prometheus.queries[0]!.request;
    expect(url.href).toBe(`${PROMETHEUS}/sub/api/v1/query?namespace=a&query=success_rate`);
    expect(tls).toEqual({ ca, serverName: "thanos", insecure: false });
  });

  it("says how to map it, if only another port is", async () => {
    const cluster = mapped({ from: "https://thanos.monitoring.svc", to: PROMETHEUS });
    const run = await started(asking({ address: from }), [1], ...cluster);
    expect((await run.verdict()).message).toContain(
      `add {from: "${from}", to: A_REACHABLE_URL} to spec.addresses of WorkloadCluster default/default`,
    );
  });

  it.each([
    [[{ from: `${from}/path`, to: PROMETHEUS }], "[0].from: must be"],
    [[{ from, to: "ftp://a.test" }], "[0].to: must be"],
    [[{ from, to: PROMETHEUS, caBundle: "nonsense" }], "[0].caBundle: must be"],
    [[{ from, to: "http://a.test" }], "unencrypted"],
    [
      [
        { from, to: PROMETHEUS },
        { from, to: PROMETHEUS },
      ],
      "[1].from: is already mapped",
    ],
  ])("is checked when it is mapped (%#)", (addresses, message) => {
    const admission = admit(kinds, mapped(...addresses)[1]);
    const found = admission.ok ? admission.warnings : admission.problems;
    expect(found.map(formatProblem)).toEqual([expect.stringContaining(message)]);
  });
});
