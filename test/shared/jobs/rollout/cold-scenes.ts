import assert from "node:assert/strict";
import { COMMANDS } from "../../../../shared/api/commands/command.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../support/api-client.ts";
import { AZURE_LATENCY } from "../../../support/platform.ts";
import { route, Shop } from "./scenes.ts";

export interface Surroundings {
  others?: Manifest[];
  routes?: string[];
  settings?: Record<string, string>;
  alwaysReady?: string[];
}

/** A shop on Flex Consumption, whose cluster and Prometheus are as far away as ARM. */
export class ColdShop extends Shop {
  /** When a Route last lost the canary's traffic. */
  private drainedAt = 0;

  /** With v1 Healthy, and every function cold. */
  static async start(seconds: number, manifest: Shop["manifest"], around: Surroundings = {}) {
    const { others = [], routes = [], settings, alwaysReady } = around;
    const latency = { ...AZURE_LATENCY, outbound: AZURE_LATENCY.arm };
    const platform = { coldStart: seconds * SECOND, coldHttp: true, latency, alwaysReady };
    const shop = new ColdShop(manifest, settings, { platform });
    for (const name of routes) shop.workload.put("routes", route(name));
    shop.workload.mutate = (object) => {
      if (object.spec.to?.weight === 100) shop.drainedAt = shop.world.clock.now();
      return object;
    };
    await shop.deploy(...others);
    await shop.world.pass(3 * MINUTE);
    return shop;
  }

  get platform() {
    return this.world.platform!;
  }

  get canaryWeight() {
    const routes = [...this.workload.objects.routes!.keys()];
    return Math.max(...routes.map((name) => this.workload.weights(name)[1] ?? 0));
  }

  /** Releases an image up to the moment at which it has traffic. */
  async goLive(image = "v2") {
    await this.release(image);
    await this.world.until(() => this.canaryWeight > 0);
  }

  /** The seconds from then until no Route sends the canary anything. */
  async drainedAfter(then: number) {
    await this.world.until(() => this.canaryWeight === 0);
    assert.ok(this.drainedAt >= then, "the canary had no traffic to lose");
    return (this.drainedAt - then) / SECOND;
  }

  /** The seconds from sending an abort until it has reached the router. */
  async timeAbort(by: "http" | "commands" = "http") {
    const { clock, bus, user } = this.world;
    const sentAt = clock.now();
    const { apiVersion, kind, metadata } = this.manifest;
    const command = { format: 1, action: "abort", object: { apiVersion, kind, metadata } };
    if (by === "commands") await bus.send(COMMANDS, command);
    else assert.equal((await user.request("POST", `${pathOf(this.manifest)}/abort`)).status, 202);
    return this.drainedAfter(sentAt);
  }

  /** The seconds from the next measurement, which fails, until the router has the abort. */
  async timeFailure() {
    const { queries } = this.prometheus;
    const before = queries.length;
    this.prometheus.answer = 0;
    await this.world.until(() => queries.length > before);
    this.prometheus.answer = 1;
    return this.drainedAfter(queries[before]!.at);
  }

  /** Starts an aborted release again, up to the moment at which it has traffic. */
  async retry() {
    await this.reaches("Degraded");
    await this.steer("retry");
    await this.world.until(() => this.canaryWeight > 0);
  }

  /** As soon as each function is between calls. */
  async reclaim(...names: string[]) {
    for (const name of names) await this.world.until(() => this.platform.reclaim(name));
  }
}
