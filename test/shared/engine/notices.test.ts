import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { azureCluster, identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();
const principal = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });

describe("what an AzureCluster depends on", () => {
  it("is named while it is missing, and noticed as soon as it is created", async () => {
    const world = new World();
    const applied = async (manifest: Parameters<World["api"]["apply"]>[0]) => {
      await world.api.apply(manifest);
      await world.pass(SECOND / 2);
      const { reason, message } = (await world.api.condition(demo))!;
      return `${reason}: ${message}`;
    };

    expect(await applied(demo)).toMatch(
      /^IdentityNotFound: AzureClusterIdentity default\/identity/,
    );
    expect(await applied(principal)).toMatch(/^SecretNotFound: Secret default\/credentials/);
    expect(await applied(secret(""))).toMatch(/^SecretKeyNotFound: .*"clientSecret"/);
    expect(world.requestsSince()).toEqual([]);
    expect(await applied(secret("hunter2"))).toMatch(/^Creating/);
  });

  it("must admit its namespace, which a label on the Namespace can bring about", async () => {
    const world = new World();
    const team = azureCluster("demo", {}, { namespace: "team" });
    const selector = { matchLabels: { azure: "yes" } };
    await world.api.apply(identity({ allowedNamespaces: { selector } }), team);
    await world.settle();
    expect(await world.api.condition(team)).toMatchObject({
      reason: "NamespaceNotAllowedByIdentity",
    });
    expect(world.requestsSince()).toEqual([]);

    const metadata = { name: "team", labels: { azure: "yes" } };
    await world.api.apply({ apiVersion: "v1", kind: "Namespace", metadata });
    await world.until(() => world.api.isReady(team), MINUTE);
  });

  it("wakes every dependent, page by page, even if a page's message is lost", async () => {
    const world = new World({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
    const fleet = Array.from({ length: 60 }, (_, index) => azureCluster(`c${index}`));
    await world.api.apply(...fleet);
    await world.settle();
    let notices = 0;
    world.bus.copies = ({ queue }) => (queue === "wake-dependents" && ++notices === 2 ? [] : [0]);

    await world.api.apply(principal);
    await world.pass(3 * MINUTE);

    const conditions = await Promise.all(fleet.map((each) => world.api.condition(each)));
    expect(new Set(conditions.map((each) => each?.reason))).toEqual(new Set(["SecretNotFound"]));
  });
});
