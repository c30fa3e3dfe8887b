import { Blocked } from "../../../../engine/blocked.ts";
import type { MachineInput } from "./input.ts";

const DEFAULT_IMAGE = {
  gallery: "ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019",
  name: "capi-ubun2-2404",
};

export type ImageReference =
  | { id: string }
  | { communityGalleryImageId: string }
  | { sharedGalleryImageId: string }
  | { publisher: string; offer: string; sku: string; version: string };

export interface Image {
  reference: ImageReference;
  /** The purchase plan, which an image from a third party needs. */
  plan?: { publisher: string; product: string; name: string } | undefined;
}

/** Throws Blocked if the spec names no image, and the Machine no version to choose one by. */
export function imageOf({ spec, placement }: MachineInput): Image {
  const { id, marketplace, computeGallery, sharedGallery } = spec.image ?? {};
  if (id) return { reference: referenceById(id) };
  if (marketplace) {
    const { thirdPartyImage, ...reference } = marketplace;
    return { reference, plan: thirdPartyImage ? planOf(reference) : undefined };
  }
  if (computeGallery)
    return { reference: inGallery(computeGallery), plan: planOf(computeGallery.plan) };
  if (sharedGallery) return { reference: inGallery(sharedGallery), plan: planOf(sharedGallery) };
  const version = /^v?(\d+\.\d+\.\d+)/.exec(placement.version ?? "")?.[1];
  if (version) return { reference: inGallery({ ...DEFAULT_IMAGE, version }) };
  throw new Blocked(
    "InvalidSpec",
    "spec.image: give one, or set the Machine's spec.version, which chooses the default",
  );
}

function inGallery(image: {
  gallery: string;
  name: string;
  version: string;
  subscriptionID?: string | undefined;
  resourceGroup?: string | undefined;
}): ImageReference {
  const { gallery, name, version, subscriptionID, resourceGroup } = image;
  if (!subscriptionID) {
    return {
      communityGalleryImageId: `/CommunityGalleries/${gallery}/Images/${name}/Versions/${version}`,
    };
  }
  const galleries = `/subscriptions/${subscriptionID}/resourceGroups/${resourceGroup}/providers/Microsoft.Compute/galleries`;
  return { id: `${galleries}/${gallery}/images/${name}/versions/${version}` };
}

function referenceById(id: string): ImageReference {
  if (/^\/CommunityGalleries\//i.test(id)) return { communityGalleryImageId: id };
  return /^\/SharedGalleries\//i.test(id) ? { sharedGalleryImageId: id } : { id };
}

function planOf({
  publisher,
  offer,
  sku,
}: Partial<Record<"publisher" | "offer" | "sku", string>> = {}): Image["plan"] {
  return publisher && offer && sku ? { publisher, product: offer, name: sku } : undefined;
}
