import { z } from "zod";
import type { Kind } from "../../../shared/model/kind.ts";
import type { Problem } from "../../../shared/model/problem.ts";

const cidr = z.string().regex(/^[\d.]+\/\d+$/, "must be a CIDR block");
const network = z.strictObject({
  spec: z.strictObject({
    location: z.string().min(1),
    tier: z.enum(["Basic", "Standard"]).optional(),
    port: z.int().min(1).max(65535).optional(),
    surge: z.union([z.string(), z.number()]).optional(),
    tags: z.record(z.string(), z.string()).optional(),
    subnets: z
      .array(z.strictObject({ name: z.string(), cidrBlocks: z.array(cidr).optional() }))
      .optional(),
  }),
});

/** Has what the API must cope with: two versions, defaults, rules across fields, warnings. */
const networks: Kind<z.infer<typeof network>> = {
  group: "example.com",
  versions: ["v2", "v1"],
  kind: "Network",
  plural: "networks",
  namespaced: true,
  finalizer: "example.com/network",
  schema: network,
  defaults(object) {
    const { tier = "Standard", subnets } = object.spec;
    const withRanges = subnets?.map((subnet) => ({ cidrBlocks: ["10.0.0.0/16"], ...subnet }));
    return { ...object, spec: { ...object.spec, tier, subnets: withRanges } };
  },
  validate({ spec }, previous) {
    const problems: Problem[] = [];
    const owners = new Map<string | undefined, string>();
    for (const [index, { name, cidrBlocks = [] }] of (spec.subnets ?? []).entries()) {
      const owner = owners.get(cidrBlocks[0]);
      const path = ["spec", "subnets", index, "cidrBlocks", 0];
      if (owner) problems.push({ path, message: `${cidrBlocks[0]} overlaps "${owner}"` });
      owners.set(cidrBlocks[0], name);
    }
    if (previous && previous.spec.location !== spec.location) {
      problems.push({ path: ["spec", "location"], message: "cannot be changed" });
    }
    const warnings = Object.entries(spec.tags ?? {})
      .filter(([key]) => key.startsWith("warn"))
      .map(([key, message]) => ({ path: ["spec", "tags", key], message }));
    return { problems, warnings };
  },
};

const vaults: Kind = {
  group: "",
  versions: ["v1"],
  kind: "Vault",
  plural: "vaults",
  namespaced: true,
  secret: true,
  schema: z.strictObject({ type: z.enum(["Opaque"]), data: z.record(z.string(), z.base64()) }),
};

const namespaces: Kind = {
  group: "",
  versions: ["v1"],
  kind: "Namespace",
  plural: "namespaces",
  namespaced: false,
  schema: z.strictObject({}),
};

export const kinds: readonly Kind[] = [networks, vaults, namespaces];

export function aNetwork(spec: object = {}, metadata: object = {}) {
  return {
    apiVersion: "example.com/v2",
    kind: "Network",
    metadata: { name: "demo", ...metadata },
    spec: { location: "westeurope", ...spec },
  };
}
