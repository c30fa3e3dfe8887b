import { beforeAll, expect, test } from "vitest";
import { NETWORK_TYPES } from "../../../shared/azure/network/types.ts";
import { PLAIN, Scenario } from "../../proof/scenario.ts";
import { groupId, networkId } from "../../support/manifests.ts";
import { GROUPS, recordActions } from "./arm-actions.ts";
import { compile, expand } from "./deployment.ts";

/** For what others add to a resource, which a write has to send back. */
const KEPT = [
  "Microsoft.Network/applicationSecurityGroups/joinNetworkSecurityRule/action",
  "Microsoft.Network/ddosProtectionPlans/join/action",
  "Microsoft.Network/publicIPPrefixes/join/action",
  "Microsoft.Network/serviceEndpointPolicies/join/action",
  "Microsoft.Network/virtualNetworks/joinLoadBalancer/action",
  "Microsoft.Network/virtualNetworks/subnets/joinLoadBalancer/action",
];

const { ofType } = expand(compile("infra/modules/subscription.bicep"), {
  name: "slipway-prod",
  principalId: "the-app",
});
const [{ actions, ...otherPermissions }] = ofType("roleDefinitions")[0].properties.permissions;
const needed = new Set<string>();

/** A stranger in the group has the resources deleted one by one, and not with the group. */
async function liveAndDie({ withStranger }) {
  const scenario = await Scenario.at("own group, private");
  const { world } = scenario;
  const members = networkId("hub", "applicationSecurityGroups/members");
  recordActions(world, needed);

  const manifest = scenario.manifest({ ...PLAIN, connected: true, extraSubnet: true });
  const withMembers = JSON.stringify(manifest).replace(
    '"customNetworkInterfaceName"',
    `"applicationSecurityGroups":["${members}"],$&`,
  );
  const edit = { ...PLAIN, tag: "two", ports: [443], extraRange: true };
  for (const version of [JSON.parse(withMembers), scenario.manifest(edit)]) {
    await world.api.apply(version);
    await world.settle();
    expect(await world.api.condition(manifest)).toMatchObject({ status: "True" });
  }
  if (withStranger) {
    const stranger = `${groupId("demo")}/providers/Microsoft.Storage/storageAccounts/stranger`;
    await world.portal.put(stranger, { location: "westeurope" });
  }
  await world.api.delete(manifest);
  await world.until(async () => !(await world.api.get(manifest)));
}

beforeAll(async () => {
  await liveAndDie({ withStranger: false });
  await liveAndDie({ withStranger: true });
});

test("the role allows what creating, editing and deleting a full network takes, and no more", () => {
  expect(actions.toSorted()).toEqual(["*/read", ...needed, ...KEPT].sort());
  expect(otherPermissions).toEqual({});
});

test("that network has every type of resource", () => {
  const types = NETWORK_TYPES.all.map(({ name }) =>
    name.endsWith("/resourceGroups") ? GROUPS : name,
  );
  expect([...needed]).toEqual(
    expect.arrayContaining(types.flatMap((type) => [`${type}/write`, `${type}/delete`])),
  );
});
