import { azureCluster } from "../support/manifests.ts";
import { World } from "../support/world.ts";

/** In the default network. Each takes one write. */
export const RESOURCES = 11;

export interface Write {
  id: string;
  body: unknown;
  /** What must exist first: whatever contains it, and whatever it links to. */
  needs: string[];
}

/** The PUTs that make the default network, as Slipway sends them. Each follows those it needs. */
export async function blueprint(subscriptionID: string) {
  const world = await World.withIdentity();
  const writes = recordWrites(world);
  const cluster = azureCluster("model", { subscriptionID });
  await world.api.apply(cluster);
  await world.until(() => world.api.isReady(cluster));
  return writes;
}

/** A list that grows with each PUT to the world's Azure. */
export function recordWrites(world: World) {
  const writes: Write[] = [];
  const handle = world.azure.handle.bind(world.azure);
  world.azure.handle = (request, signal) => {
    const { method, url, body = "" } = request;
    if (method === "PUT") {
      const id = new URL(url).pathname;
      const needs = writes
        .map((earlier) => earlier.id)
        .filter((other) => id.startsWith(`${other}/`) || linksTo(body, other));
      writes.push({ id, body: JSON.parse(body), needs });
    }
    return handle(request, signal);
  };
  return writes;
}

/** To the resource, or to a part of it such as a load balancer's pool. */
function linksTo(body: string, id: string) {
  return body.includes(`"${id}"`) || body.includes(`"${id}/`);
}
