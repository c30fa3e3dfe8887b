import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { admit } from "../../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";
import { composeRun } from "../../../../../shared/jobs/rollout/analysis/compose.ts";
import type { AnalysisTemplate } from "../../../../../shared/jobs/rollout/analysis/kinds.ts";
import { referenceData } from "../../../../support/reference-data.ts";
import { analysis, metric } from "./prometheus.ts";

const TOKEN = { name: "token", valueFrom: { secretKeyRef: { name: "prom", key: "token" } } };

function findings(document: unknown) {
  const admission = admit(kinds, document);
  const found = admission.ok ? admission.warnings : admission.problems;
  return { ok: admission.ok, said: found.map(formatProblem) };
}

const template = (spec: object, name?: string) =>
  analysis("AnalysisTemplate", spec, name) as AnalysisTemplate;
const saying = (text: string) => [expect.stringContaining(text)];

describe("a template", () => {
  it.each([
    [metric({ provider: { web: { url: "x" } } }), "the web provider is not supported"],
    [metric({}, { authentication: { sigv4: { region: "x" } } }), "sigv4 is not supported"],
    [metric({ count: 2 }), "interval: is required"],
    [metric({ interval: "500ms" }), "interval: must be from 1s"],
    [metric({ failureLimit: "many" }), "failureLimit: must be a whole number"],
    [metric({ consecutiveSuccessLimit: 2 }), "can never be reached"],
    [metric({ successCondition: "result[0] >" }), "successCondition: is not a valid expression"],
    [metric({ successCondition: "result[0] > {{args.token}}" }), "is a secret"],
    [metric({}, { query: "{{ token }}" }), "must be of the form {{args.NAME}}"],
    [metric({}, { query: "{{args.token}}".repeat(501) }), "over 500 times"],
    [metric({}, { address: "prometheus:9090" }), "address: must be an http"],
    [metric({}, { headers: [{ key: "a", value: "b\r\nc: d" }] }), "one line of ASCII"],
    [metric({}, { rangeQuery: { start: "today", end: "now()", step: "1m" } }), "start: is not"],
  ])("is refused by name (%#)", (bad, message) => {
    const { ok, said } = findings(template({ args: [TOKEN], metrics: [bad] }));
    expect({ ok, said }).toEqual({ ok: false, said: expect.arrayContaining(saying(message)) });
  });

  it("may not nest others", () => {
    const { said } = findings(
      template({ metrics: [metric()], templates: [{ templateName: "a" }] }),
    );
    expect(said).toEqual(saying("spec.templates: nested templates are not supported"));
  });

  it.each([
    [{ metrics: [metric({ successCondition: undefined })] }, "cannot fail: it has no"],
    [{ metrics: [metric({ successCondition: "1 < 2" })] }, "cannot fail: the condition ignores"],
    [{ metrics: [metric({ successCondition: "result[0] >= 0" })] }, "cannot fail"],
    [{ metrics: [metric({ failureLimit: 1 })] }, "1 failure(s) in 1 measurement(s)"],
    [{ metrics: [metric({ failureLimit: -1, interval: "1m" })] }, "failureLimit of -1"],
    [{ metrics: [metric()], dryRun: [{ metricName: ".*" }] }, "every metric is a dry run"],
    [{ metrics: [metric({}, { query: "sum(haproxy_backend_up)" })] }, "blends stable and canary"],
    [{ metrics: [metric()], args: [{ name: "typo" }] }, 'no metric uses the arg "typo"'],
    [
      { metrics: [metric({ failureLimit: "{{args.n}}" })], args: [{ name: "n", value: "3" }] },
      "3 failure(s)",
    ],
  ])("draws a warning for a weak gate (%#)", (spec, message) => {
    expect(findings(template(spec))).toEqual({ ok: true, said: saying(message) });
  });

  it("draws none for what awaits an arg, or for a streak that can be missed", () => {
    const n = "{{ args.n }}";
    const open = metric({ count: n, interval: `${n}s`, failureLimit: n, successCondition: n });
    const streak = { count: 5, interval: "1s", failureLimit: -1, consecutiveSuccessLimit: 2 };
    const metrics = [open, metric({ name: "streak", ...streak })];
    expect(findings(template({ args: [{ name: "n" }], metrics }))).toEqual({ ok: true, said: [] });
  });

  it("is taken as upstream wrote it, or refused for its provider alone", (context) => {
    const of = (file: string) =>
      parseAllDocuments(readFileSync(referenceData(context, "manifests/rollouts", file), "utf8"))
        .map((document) => document.toJS())
        .find((document) => document?.kind === "AnalysisTemplate");
    expect(findings(of("appmesh-prometheus-success-rate.yaml"))).toEqual({ ok: true, said: [] });
    expect(findings(of("rollout-secret-with-args.yaml")).said).toContainEqual(
      expect.stringContaining("web provider"),
    );
  });
});

it("admits the run in the manual", () => {
  const [, yaml] = /```yaml\n([^`]+)/.exec(readFileSync("docs/analysis.md", "utf8"))!;
  expect(findings(parse(yaml!))).toEqual({ ok: true, said: [] });
});

describe("composing a run", () => {
  const counted = metric({ count: "{{args.n}}", interval: "1s" }, { query: "{{args.token}}" });
  const first = template({ args: [TOKEN, { name: "n", value: "2" }], metrics: [counted] }, "a");
  const other = (spec: object) => template({ metrics: [metric({ name: "b" })], ...spec }, "b");

  it("merges templates and overrides args, giving what admission would store", () => {
    const given = { args: [{ name: "n", value: "5" }], dryRun: [{ metricName: "b" }] };
    const spec = composeRun([first, other({ args: [{ name: "n", value: "3" }] })], {
      ...given,
      mustEnd: true,
    });

    expect(spec).toEqual({
      metrics: [counted, metric({ name: "b" })],
      args: [TOKEN, { name: "n", value: "5" }],
      dryRun: given.dryRun,
    });
    const admission = admit(kinds, analysis("AnalysisRun", spec));
    expect(admission.ok && admission.object.spec).toStrictEqual(spec);
  });

  it.each([
    [other({ args: [{ name: "hash" }] }), [], 'the arg "hash" needs a value'],
    [other({ args: [{ name: "n", value: "3" }] }), [], 'the arg "n" different values'],
    [other({ metrics: [metric()] }), [], '"success-rate" is used twice'],
    [
      other({ metrics: [metric({ name: "b", interval: "1s" })] }),
      [],
      'metric "b": count: is required',
    ],
    [other({ metrics: [metric({ name: "{{args.x}}" })] }), [], "{{args.x}} is not among the args"],
    [other({ dryRun: [{ metricName: "nope" }] }), [], '"nope" matches none'],
    [other({}), [{ name: "n", value: "x" }], 'metric "success-rate": count: must be a whole'],
    [other({}), [{ name: "n", value: "{{args.token}}" }], "cannot refer to another arg"],
  ])("names the templates and the fault (%#)", (second, args, message) => {
    const compose = () => composeRun([first, second], { args, mustEnd: true });
    expect(compose).toThrow(message);
    expect(compose).toThrow(/^AnalysisTemplate a, AnalysisTemplate b: /);
    expect(compose).toThrow(expect.objectContaining({ reason: "InvalidAnalysis" }));
  });
});
