import { z } from "zod";
import { group, listOf } from "../../../../model/fields.ts";
import { shortText, text } from "../../analysis/fields.ts";
import { refused } from "../../implementations.ts";

const USE_BASIC_AUTH = "is not supported; use basicAuth, or a token in headers";

export const prometheusQuery = z.strictObject({
  address: text.min(1).describe("The server's URL. A WorkloadCluster maps in-cluster ones."),
  query: text.min(1).describe("PromQL."),
  timeout: z.int().min(1).optional().describe("In seconds. The phase's timeout also bounds it."),
  insecure: z.boolean().optional().describe("Accepts any certificate, unless a CA is mapped."),
  headers: listOf("Sent with the query.", 20, {
    key: shortText.describe("Its name."),
    value: text.describe("Sent as it is."),
  }),
  rangeQuery: group("Asks for every value in a span of time.", {
    start: shortText.describe('Such as now() - duration("5m").'),
    end: shortText.describe("Such as now()."),
    step: shortText.describe("A duration."),
  }),
  authentication: group("How to sign in.", {
    basicAuth: group("HTTP basic authentication.", {
      username: text.min(1).describe("The user."),
      password: text.min(1).describe("Best given as an arg from a Secret."),
    }),
    oauth2: refused(`oauth2 ${USE_BASIC_AUTH}`),
    sigv4: refused(`sigv4 ${USE_BASIC_AUTH}`),
  }),
});

export type PrometheusQuery = z.infer<typeof prometheusQuery>;
