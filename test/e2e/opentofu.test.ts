import { expect, it, onTestFinished } from "vitest";
import { startArmServer } from "../../infra/local/arm/server.ts";
import { createCertificates } from "../../infra/local/certificates.ts";
import { SUBSCRIPTION } from "../support/manifests.ts";
import { OWN_CONFIGURATION, withOpenTofu } from "../support/opentofu.ts";

it("lets the real OpenTofu build the default network, and then find nothing to change", async () => {
  const tls = await createCertificates();
  const server = await startArmServer({ port: 0, tls, speed: 100, wholeSeconds: true });
  onTestFinished(() => server.close());
  const { simulator, url: arm } = server;
  const options = { configuration: OWN_CONFIGURATION, arm, ca: tls.ca, subscription: SUBSCRIPTION };

  await withOpenTofu(options, async (tofu) => {
    await tofu.succeed("apply", "-auto-approve");
    const resources = simulator.resources();
    const named = (name: string) => resources.find((each) => each.name === name)!;
    expect(resources.map(({ properties }) => properties["provisioningState"])).toEqual(
      Array(11).fill("Succeeded"),
    );
    expect(named("peer-node-subnet").properties).toMatchObject({
      natGateway: { id: named("peer-node-natgw").id },
      networkSecurityGroup: { id: named("peer-node-nsg").id },
      routeTable: { id: named("peer-node-routetable").id },
    });
    expect(named("peer-public-lb").properties).toMatchObject({
      backendAddressPools: [{ name: "machines" }],
      loadBalancingRules: [{ name: "in" }],
      outboundRules: [{ name: "out" }],
      probes: [{ name: "ready" }],
    });
    expect(tofu.knownIds()).toContain(named("peer-vnet").id.toLowerCase());

    const plan = await tofu.succeed("plan", "-detailed-exitcode");
    expect(plan.output).toContain("No changes.");
    const refusals = simulator.requests().filter(({ status }) => status >= 400 && status !== 404);
    expect(refusals).toEqual([]);
    expect(tofu.refused).toEqual([]);
  });
});
