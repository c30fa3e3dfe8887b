import { expect, it } from "vitest";
import { azureCluster } from "../../../support/manifests.ts";
import { applied, built, deleted, reconciled } from "../../azure/reconcile/scenes.ts";

function withInnerFrontend(privateIP: string) {
  const frontendIPs = [
    { name: "outer", publicIP: { name: "api" } },
    { name: "inner", privateIP },
  ];
  return azureCluster("demo", { networkSpec: { apiServerLB: { frontendIPs } } });
}

it("gives a public API server's private frontend a load balancer of its own", async () => {
  const manifest = withInnerFrontend("10.0.0.77");
  const world = await built(manifest);

  expect(world.portal.find("demo-public-lb-internal").properties).toMatchObject({
    frontendIPConfigurations: [{ name: "inner", properties: { privateIPAddress: "10.0.0.77" } }],
    loadBalancingRules: [{ name: "LBRuleHTTPS" }],
    outboundRules: [],
  });
  expect((await world.api.get(manifest)).spec.controlPlaneEndpoint.host).toMatch(/cloudapp/);
  expect([...(await applied(world, manifest)), ...(await reconciled(world))]).toEqual([]);
  await deleted(world);
  expect(world.portal.names()).toEqual([]);
});

it("refuses such a frontend outside the control plane's subnet", async () => {
  await expect(built(withInnerFrontend("10.9.0.77"))).rejects.toThrow("frontendIPs[1].privateIP");
});
