import type { Problem } from "../../../../model/problem.ts";
import type { AzureMachineSpec } from "../spec.ts";
import { hasShape, problem } from "./rules.ts";

const IMAGE_IDS = [
  "GROUP/providers/Microsoft.Compute/images/*",
  "GROUP/providers/Microsoft.Compute/galleries/*/images/*(/versions/*)?",
  "/(Community|Shared)Galleries/*/Images/*(/Versions/*)?",
];

export function* imageProblems({ image }: AzureMachineSpec): Iterable<Problem> {
  if (!image) return;
  const { id, marketplace, computeGallery, sharedGallery } = image;
  const sources = Object.entries({ marketplace, computeGallery, sharedGallery });
  if (sources.filter(([, source]) => source).length + (id ? 1 : 0) !== 1) {
    yield problem("image", "give exactly one of id, marketplace, computeGallery and sharedGallery");
  }
  if (id && !IMAGE_IDS.some((shape) => hasShape(id, shape))) {
    yield problem("image.id", "must be the ARM id of an image, or of a gallery's image or version");
  }
  for (const [name, source = {}] of sources) {
    for (const [field, value] of Object.entries(source)) {
      if (typeof value !== "string" || hasShape(value, "*")) continue;
      yield problem(
        `image.${name}.${field}`,
        "must be a name, with no spaces or any of / \\ ? # %",
      );
    }
  }
  if (computeGallery && !computeGallery.subscriptionID !== !computeGallery.resourceGroup) {
    const message =
      "give both subscriptionID and resourceGroup for a private gallery, or neither for a community gallery";
    yield problem("image.computeGallery", message);
  }
  const plan = [sharedGallery?.publisher, sharedGallery?.offer, sharedGallery?.sku];
  if (plan.some(Boolean) && !plan.every(Boolean)) {
    yield problem("image.sharedGallery", "a purchase plan takes all of publisher, offer and sku");
  }
}
