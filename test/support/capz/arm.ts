import { setTimeout } from "node:timers/promises";
import type { Endpoints } from "../../../infra/local/stack.ts";
import { sendToSimulator } from "../stack-clients.ts";
import type { World } from "../world.ts";

type Reply = { status: number; text: string | undefined };
type Send = (method: string, url: string, body: unknown) => Promise<Reply>;
/** Lets time pass until the condition holds. */
type Wait = (condition: () => Promise<boolean>) => Promise<void>;

const FINISHED = [undefined, "Succeeded", "Failed", "Canceled"];

/** Azure, as the management cluster's controllers reach it. */
export class CapzArm {
  constructor(
    private readonly send: Send,
    readonly until: Wait,
  ) {}

  /** One request, which must succeed. */
  async request(method: string, id: string, apiVersion: string, body?: unknown) {
    const { status, text } = await this.send(method, `${id}?api-version=${apiVersion}`, body);
    if (status >= 300) throw new Error(`${method} ${id}: ${status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Writes a resource, waits until Azure has finished, and returns what Azure then holds. */
  async put(id: string, apiVersion: string, body: unknown) {
    let found = await this.request("PUT", id, apiVersion, body);
    await this.until(async () => {
      found = await this.request("GET", id, apiVersion);
      return FINISHED.includes(found.properties?.provisioningState);
    });
    return found;
  }
}

export function armOf(world: World) {
  const authorization = `Bearer ${world.azure.issueToken("capz")}`;
  const headers = { authorization, "content-type": "application/json" };
  const send: Send = async (method, url, sent) => {
    const body = sent === undefined ? undefined : JSON.stringify(sent);
    const reply = await world.azure.handle({ method, url, headers, body });
    return { status: reply.status, text: reply.body };
  };
  return new CapzArm(send, (condition) => world.until(condition));
}

/** The simulator of a running stack. Serve it with a high `--speed`. */
export function servedArm(endpoints: Endpoints) {
  const send: Send = async (method, url, body) => {
    const reply = await sendToSimulator(endpoints, method, url, body);
    return { status: reply.status, text: await reply.text() };
  };
  return new CapzArm(send, async (condition) => {
    while (!(await condition())) await setTimeout(25);
  });
}
