import type { ArmSimulator } from "../../infra/local/arm/simulator.ts";

interface Surroundings {
  azure: ArmSimulator;
  until(condition: () => unknown): Promise<void>;
}

/** Changes to Azure that are not Slipway's: a person in the portal, or another controller. */
export class Portal {
  constructor(private readonly world: Surroundings) {}

  /** Makes one request, and lets no time pass. */
  async request(method: string, id: string, body?: unknown) {
    const { azure } = this.world;
    const version = id.includes("/providers/") ? "2024-05-01" : "2021-04-01";
    const reply = await azure.handle({
      method,
      url: `${id}?api-version=${version}`,
      headers: {
        authorization: `Bearer ${azure.issueToken("someone-else")}`,
        "content-type": "application/json",
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    return { status: reply.status, body: reply.body ? JSON.parse(reply.body) : undefined };
  }

  /** What Azure holds under an id or a name. It leaves no trace in the request log. */
  find(idOrName: string) {
    const wanted = idOrName.toLowerCase();
    const found = this.world.azure
      .resources()
      .find(({ id, name }) => id.toLowerCase() === wanted || name.toLowerCase() === wanted);
    return found && JSON.parse(JSON.stringify(found));
  }

  /** The names of everything in Azure, sorted. */
  names() {
    return this.world.azure
      .resources()
      .map(({ name }) => name)
      .sort();
  }

  /** Writes a resource, and lets time pass until Azure has finished. */
  async put(id: string, body: unknown) {
    await this.succeed("PUT", id, body);
    await this.world.until(() => this.find(id)?.properties?.provisioningState !== "Updating");
  }

  async edit(idOrName: string, change: (body: ReturnType<Portal["find"]>) => void) {
    const body = this.find(idOrName);
    change(body);
    await this.put(body.id, body);
  }

  async delete(idOrName: string) {
    const { id, properties } = this.find(idOrName);
    await this.succeed("DELETE", id);
    const isGone = (now: ReturnType<Portal["find"]>) =>
      !now || now.properties?.resourceGuid !== properties?.resourceGuid;
    await this.world.until(() => isGone(this.find(id)));
  }

  private async succeed(method: string, id: string, sent?: unknown) {
    const { status, body } = await this.request(method, id, sent);
    if (status >= 300) throw new Error(`${method} ${id}: ${status} ${JSON.stringify(body)}`);
  }
}
