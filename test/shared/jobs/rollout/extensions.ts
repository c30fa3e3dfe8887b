import { z } from "zod";
import { check, text } from "../../../../shared/jobs/rollout/analysis/fields.ts";
import { notFound } from "../../../../shared/jobs/rollout/cluster/objects.ts";
import { addressRule, sendRequest } from "../../../../shared/jobs/rollout/metrics/http.ts";
import type { MetricProvider } from "../../../../shared/jobs/rollout/metrics/provider.ts";
import type {
  TrafficRouter,
  TrafficSplit,
} from "../../../../shared/jobs/rollout/routers/router.ts";
import type { Stored } from "../../../../shared/model/object.ts";

type Dial = Stored<{ spec: { canary: number } }>;

/** A made-up router, whose objects hold the canary's percentage in `spec.canary`. */
export const dial: TrafficRouter<{ dials: string[] }> = {
  name: "dial",
  isPlugin: false,
  schema: z.strictObject({ dials: z.array(z.string()).min(1) }),
  noun: "Dial",
  lag: 1000,
  namesField: "dials",
  names: ({ dials }) => dials,
  validate: ({ dials }) => ({
    problems: dials.flatMap((name, index) =>
      /[A-Z]/.test(name) ? { path: ["dials", index], message: "must be in lower case" } : [],
    ),
    warnings: [],
  }),
  read({ dials }, { namespace }, client) {
    const collection = { apiVersion: "example.com/v1", plural: "dials", namespace };
    const splitOf = (object: Dial): TrafficSplit => ({
      label: `Dial ${object.metadata.name}`,
      shares: { stable: 100 - object.spec.canary, canary: object.spec.canary },
      hasWeight: (weight) => object.spec.canary === weight,
      setWeight: async (canary) =>
        splitOf(await client.patch(collection, object, { spec: { canary } })),
    });
    return Promise.all(
      dials.map(async (name) => {
        const object = await client.get<Dial>(collection, name);
        return object ? splitOf(object) : notFound("DialNotFound", `Dial ${name}`);
      }),
    );
  },
};

/** A made-up metric provider, whose server answers with a bare number. */
export const gauge: MetricProvider<{ url: string; token: string }> = {
  name: "gauge",
  schema: z.strictObject({ url: text, token: text }),
  noun: "the gauge",
  statusKey: "GaugeURL",
  secretFields: ["token"],
  problems: ({ url }) => check(["url"], url, addressRule),
  query: ({ url }) => url,
  timeoutSeconds: () => 2,
  async read({ url: address, token }, context) {
    const server = { address, isSecret: false, insecure: false };
    const headers = { authorization: token };
    const reply = await sendRequest(context, server, (url) => ({ method: "GET", url, headers }));
    if ("failure" in reply) return reply;
    if (reply.status === 200) return { result: [Number(reply.body)] };
    return { failure: `the gauge answered ${reply.status}`, serverMessage: reply.body };
  },
};
