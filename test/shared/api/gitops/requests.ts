import type { World } from "../../../support/world.ts";

export const APPLY = "application/apply-patch+yaml";

/** One request, as a Go client sends it. */
export async function request(
  world: World,
  method: string,
  path: string,
  sent?: unknown,
  type = "application/json",
) {
  const body = sent === undefined ? undefined : JSON.stringify(sent);
  const response = await world.api.send(path, { method, body, headers: { "content-type": type } });
  return { code: response.status, body: await response.json() };
}
