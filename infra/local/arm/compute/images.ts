import { type ArmResponse, type JsonObject, reply } from "../http.ts";
import type { Call } from "../resources/call.ts";
import { page } from "../resources/paging.ts";
import { parseResourceId, same } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";
import { computeError, invalidParameter } from "./errors.ts";
import { COMMUNITY_GALLERY, type Image, MARKETPLACE, OWN_IMAGE } from "./image-catalog.ts";
import type { ImageReference, Plan } from "./vm-schema.ts";

export type ResolvedImage = Omit<Image, "versions"> & { exactVersion?: string | undefined };

const COMMUNITY_ID = /^\/CommunityGalleries\/([^/]+)\/Images\/([^/]+)(?:\/Versions\/([^/]+))?$/i;

function atVersion(image: Image | undefined, version = "latest"): ResolvedImage | undefined {
  const exactVersion = same(version, "latest") ? image?.versions.at(-1) : version;
  return image?.versions.includes(exactVersion ?? "") ? { ...image, exactVersion } : undefined;
}

function communityImage(location: string, gallery = "", name = ""): Image | undefined {
  const { regions, images } = COMMUNITY_GALLERY;
  const offered = same(gallery, COMMUNITY_GALLERY.name) && regions.includes(location);
  return offered ? images.get(name.toLowerCase()) : undefined;
}

function marketplaceImage(...names: (string | undefined)[]): Image | undefined {
  return MARKETPLACE.get(names.join(":").toLowerCase());
}

/** A managed image, or a version in one of the user's galleries, or the newest such version. */
function ownImage(state: State, id: string, location: string): ResolvedImage {
  const type = parseResourceId(id)?.type ?? "";
  if (same(type, "Microsoft.Compute/images")) {
    if (state.root(id)?.envelope.location === location) return OWN_IMAGE;
    throw computeError(404, "NotFound", `There is no image ${id} in ${location}.`);
  }
  if (!/^Microsoft\.Compute\/galleries\/images(\/versions)?$/i.test(type)) {
    throw invalidParameter("imageReference.id", `${id} is not the id of an image.`);
  }
  const [definitionId = "", version = "latest"] = id.split(/\/versions\//i);
  const versions = (state.root(id)?.children ?? [])
    .filter((child) => same(child.id, `${definitionId}/versions/${child.name}`))
    .filter(({ properties }) => (properties.regions as string[]).includes(location))
    .map(({ name }) => name)
    .toSorted((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const {
    osType = "Linux",
    architecture = "x64",
    purchasePlan,
  } = state.find(definitionId)?.properties ?? {};
  const image = { ...OWN_IMAGE, osType, architecture, plan: purchasePlan, versions } as Image;
  const found = atVersion(image, version);
  if (found) return found;
  throw computeError(
    404,
    "GalleryImageNotFound",
    `The gallery image ${id} is not available in ${location}.`,
    "imageReference",
  );
}

export function resolveImage(
  state: State,
  reference: ImageReference,
  location: string,
): ResolvedImage {
  const { id, communityGalleryImageId, sharedGalleryImageId, publisher, offer, sku, version } =
    reference;
  if ([id, communityGalleryImageId, sharedGalleryImageId, publisher].filter(Boolean).length !== 1) {
    throw invalidParameter("imageReference", "imageReference must name exactly one image.");
  }
  if (id) return ownImage(state, id, location);
  if (publisher) {
    if (!offer || !sku || !version) {
      throw invalidParameter(
        "imageReference",
        "A marketplace image needs a publisher, offer, sku and version.",
      );
    }
    const found = atVersion(marketplaceImage(publisher, offer, sku), version);
    if (found) return found;
    const message = `There is no platform image ${[publisher, offer, sku, version].join(":")}.`;
    throw computeError(404, "PlatformImageNotFound", message, "imageReference");
  }
  const [, gallery, name, wanted] = COMMUNITY_ID.exec(communityGalleryImageId ?? "") ?? [];
  const found = atVersion(communityImage(location, gallery, name), wanted);
  if (found) return found;
  const message = `The gallery image ${communityGalleryImageId ?? sharedGalleryImageId} is not available in ${location}.`;
  throw computeError(404, "GalleryImageNotFound", message, "imageReference");
}

export function checkPlan(image: ResolvedImage, plan: Plan | undefined): void {
  if (!image.plan && !plan) return;
  if (!image.plan) {
    throw computeError(
      400,
      "ResourcePurchaseValidationFailed",
      "The image is not sold under a plan, so the VM may not have one.",
    );
  }
  const { publisher, product, name } = image.plan;
  if (same(plan?.publisher, publisher) && same(plan?.product, product) && same(plan?.name, name))
    return;
  const message = `The image needs the plan with publisher ${publisher}, product ${product} and name ${name}.`;
  throw computeError(400, "VMMarketplaceInvalidInput", message);
}

/** `rest` is the path below `communityGalleries/`. */
export function readCommunityGallery(call: Call, location: string, rest: string): ArmResponse {
  const [gallery, , name, versions, version] = rest.split("/");
  const image = communityImage(location, gallery, name);
  const found = atVersion(image, version);
  if (!image || !found) {
    throw computeError(404, "NotFound", `${location} has no community gallery image ${rest}.`);
  }
  const uniqueId = `/CommunityGalleries/${gallery}/Images/${name}`;
  const render = ({ id }: { id: string }): JsonObject => ({
    name: id,
    location,
    identifier: { uniqueId: `${uniqueId}/Versions/${id}` },
    properties: {
      excludeFromLatest: false,
      storageProfile: { osDiskImage: { diskSizeGB: image.diskGb } },
    },
  });
  if (version) return reply(200, render({ id: found.exactVersion! }));
  if (versions)
    return page(
      call,
      image.versions.map((id) => ({ id })),
      render,
    );
  const { osType, architecture } = image;
  const properties = { osType, osState: "Generalized", hyperVGeneration: "V1", architecture };
  return reply(200, { name, location, identifier: { uniqueId }, properties });
}

/** Unlike other lists, this one is a bare array. Only a VM's image may be `latest`. */
export function readMarketplace(
  { path }: Call,
  location: string,
  names: string[],
  version?: string,
): ArmResponse {
  const image = marketplaceImage(...names);
  if (!image || (version && !image.versions.includes(version))) {
    throw computeError(404, "NotFound", `There is no platform image at ${path}.`);
  }
  if (!version)
    return reply(
      200,
      image.versions.map((name) => ({ location, name, id: `${path}/${name}` })),
    );
  const { plan, architecture, osType } = image;
  const properties = { plan, architecture, osDiskImage: { operatingSystem: osType } };
  return reply(200, { location, name: version, id: path, properties });
}
