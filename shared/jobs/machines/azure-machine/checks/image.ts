import { ArmError } from "../../../../azure/client/arm-error.ts";
import type { Arm, ArmAddress } from "../../../../azure/client/arm.ts";
import { COMPUTE_API } from "../../../../azure/types/compute-provider.ts";
import { MINUTE } from "../../../../runtime/clock.ts";
import { checkFailed } from "../advice.ts";
import { imageOf, type ImageReference } from "../plan/image.ts";
import type { MachineInput } from "../plan/input.ts";

const FRESH_FOR = 10 * MINUTE;
const GALLERY_API = "2024-03-03";

interface Lookup extends ArmAddress {
  /** The image, for people. */
  name: string;
  /** Azure's code for a VM that names such an image in vain. */
  code: string;
}

/** Throws Blocked if the image is not there. One that the identity may not read is left to Azure. */
export async function checkImage(arm: Arm, input: MachineInput): Promise<void> {
  const { location, subscriptionID } = input.network;
  const region = `/subscriptions/${subscriptionID}/providers/Microsoft.Compute/locations/${location}`;
  const { name, code, ...address } = lookupOf(imageOf(input).reference, region);
  await arm.lookups.get(`image ${address.id}`, FRESH_FOR, async () => {
    if (await mayExist(arm, address)) return;
    const which = input.spec.image ? "image" : "the default image";
    throw checkFailed(code, `${which} ${name} was not found for ${location}`);
  });
}

function lookupOf(reference: ImageReference, region: string): Lookup {
  if ("publisher" in reference) {
    const { publisher, offer, sku, version } = reference;
    return {
      id: `${region}/publishers/${publisher}/artifacttypes/vmimage/offers/${offer}/skus/${sku}/versions/${version}`,
      apiVersion: COMPUTE_API,
      name: [publisher, offer, sku, version].join(":"),
      code: "PlatformImageNotFound",
    };
  }
  const [name = ""] = Object.values(reference);
  if (!/galleries\//i.test(name))
    return { id: name, apiVersion: COMPUTE_API, name, code: "ImageNotFound" };
  const id = "id" in reference ? name : region + name;
  return { id, apiVersion: GALLERY_API, name, code: "GalleryImageNotFound" };
}

async function mayExist(arm: Arm, address: ArmAddress): Promise<boolean> {
  try {
    if (!/\/versions\/latest$/i.test(address.id)) return (await arm.get(address)) !== undefined;
    const versions = arm.list({ ...address, id: address.id.replace(/\/latest$/i, "") });
    return !(await versions[Symbol.asyncIterator]().next()).done;
  } catch (error) {
    const status = error instanceof ArmError ? error.fault.status : undefined;
    if (status !== 403 && status !== 404) throw error;
    return status === 403;
  }
}
