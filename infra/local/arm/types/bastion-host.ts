import { z } from "zod";
import { badRequest } from "../errors.ts";
import { same } from "../state/resource-id.ts";
import { guidFrom } from "../state/state.ts";
import { bastionConfiguration } from "./bastion-configuration.ts";
import type { ResourceType } from "./resource-type.ts";
import { parseProperties, requireRange } from "./schema.ts";

const SKU_ORDER = ["Basic", "Standard", "Premium"];

const schema = z.object({
  scaleUnits: z.int().default(2),
  enableTunneling: z.boolean().default(false),
  enableIpConnect: z.boolean().default(false),
  enableFileCopy: z.boolean().default(false),
  enableShareableLink: z.boolean().default(false),
  disableCopyPaste: z.boolean().default(false),
  enableKerberos: z.boolean().default(false),
});

const BEYOND_BASIC = [
  "enableTunneling",
  "enableIpConnect",
  "enableFileCopy",
  "enableShareableLink",
  "disableCopyPaste",
] as const;

export const bastionHost: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/bastionHosts",
  noun: "BastionHost",
  children: [bastionConfiguration],
  zonal: true,
  timing: () => ({ seconds: 60, retryAfter: 10 }),

  acceptSku(id, wanted = "Standard", previous) {
    const name = SKU_ORDER.find((known) => same(known, wanted));
    if (!name) {
      throw badRequest("InvalidSku", `The sku of ${id} must be one of ${SKU_ORDER.join(", ")}.`);
    }
    if (previous && SKU_ORDER.indexOf(name) < SKU_ORDER.indexOf(previous)) {
      const message = `${id} cannot go down from ${previous} to ${name}.`;
      throw badRequest("BastionHostSkuDowngradeNotAllowed", message);
    }
    return name;
  },

  accept(draft) {
    const { id, envelope } = draft;
    const properties = parseProperties(schema, draft);
    const basic = envelope.sku?.name === "Basic";
    const feature = BEYOND_BASIC.find((name) => properties[name]);
    if (basic && feature) {
      const message = `${feature} needs the Standard sku, but ${id} is Basic.`;
      throw badRequest("BastionHostFeatureNotSupportedForSku", message);
    }
    const what = `The scaleUnits of ${id}`;
    requireRange("BastionHostInvalidScaleUnits", what, properties.scaleUnits, [2, basic ? 2 : 50]);
    return properties;
  },

  resolve({ id }, { root }) {
    if (root.children.length === 1) return;
    const message = `${id} needs exactly one IP configuration.`;
    throw badRequest("BastionHostMustHaveExactlyOneIpConfiguration", message);
  },

  // The name is Azure's to choose, whatever was sent.
  readOnlyProperties: (_, { root }) => ({
    dnsName: `bst-${guidFrom(root.guid)}.bastion.azure.com`,
  }),
};
