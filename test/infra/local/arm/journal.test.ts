import {
  appendFileSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FileJournal } from "../../../../infra/local/arm/state/journal.ts";
import { azureWithGroup, GROUP, IP, NAT, natGateway, publicIp, TestAzure } from "./azure.ts";
import { location, nic, NIC, subnet, SUBNET, SUBSCRIPTION, vnet, VNET } from "./azure.ts";
import { assignment, assignmentId, CUSTOM_DATA, OS_DISK, vm, VM } from "./machines.ts";

function journalPath() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-arm-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "arm.jsonl");
}

function open(path: string) {
  const journal = new FileJournal(path);
  onTestFinished(() => journal.close());
  return journal;
}

test("a simulator that was never closed is resumed whole, despite a torn last line", async () => {
  const path = journalPath();
  const killed = await azureWithGroup({ journal: open(path), signingKey: "first" });
  const authorization = `Bearer ${killed.simulator.issueToken("early")}`;
  await killed.create(IP, publicIp());
  const accepted = await killed.send("PUT", NAT, natGateway());
  appendFileSync(path, '[{"kind":"rootRem');

  const resumed = new TestAzure({ journal: open(path), signingKey: "second" });
  expect(resumed.simulator.resources()).toEqual(killed.simulator.resources());
  expect(resumed.simulator.requests()).toEqual(killed.simulator.requests());
  expect(await resumed.outcome("GET", GROUP, undefined, { authorization })).toBe("200");
  expect(await resumed.outcome("DELETE", IP)).toBe("400 PublicIPAddressCannotBeDeleted");
  expect((await resumed.poll(accepted)).json.status).toBe("InProgress");
  resumed.clock.advance(killed.clock.now() - resumed.clock.now() + 14_000);
  expect((await resumed.poll(accepted)).json.status).toBe("Succeeded");

  const again = new TestAzure({ journal: open(path) });
  expect((await again.read(NAT)).properties.provisioningState).toBe("Succeeded");
});

test("a VM that was being made starts after a restart, and quotas and roles are kept", async () => {
  const path = journalPath();
  const killed = await azureWithGroup({ journal: open(path) });
  await killed.create(VNET, vnet());
  await killed.create(SUBNET, subnet());
  await killed.create(NIC, nic());
  await killed.create(assignmentId(SUBSCRIPTION), assignment());
  killed.simulator.setQuota({
    subscription: SUBSCRIPTION.split("/")[2]!,
    location,
    name: "cores",
    limit: 2,
  });
  await killed.send("PUT", VM, vm());
  // Each start rewrites the journal, so the second reads what the first wrote.
  new TestAzure({ journal: open(path) }).simulator.close();

  const resumed = new TestAzure({ journal: open(path) });
  const events: unknown[] = [];
  resumed.simulator.onVirtualMachine((event) => events.push(event));
  expect(resumed.simulator.resources()).toEqual(killed.simulator.resources());
  resumed.clock.advance(killed.clock.now() - resumed.clock.now() + 38_000);

  expect(events).toMatchObject([{ type: "started", customData: CUSTOM_DATA }]);
  expect(await resumed.outcome("DELETE", OS_DISK)).toBe("409 OperationNotAllowed");
  expect(await resumed.outcome("PUT", `${VM}2`, vm())).toBe("409 OperationNotAllowed");
});

test.each([VM, OS_DISK])("%s, as the first release stored it, is still served", async (id) => {
  const path = journalPath();
  (await azureWithGroup({ journal: open(path) })).simulator.close();
  const [namespace, type, name] = id.split("/").slice(-3);
  const root = {
    id,
    name,
    type: `${namespace}/${type}`,
    state: "Succeeded",
    envelope: { location },
    properties: { any: "thing" },
    children: [],
    etag: "",
    guid: "",
  };
  appendFileSync(path, `${JSON.stringify([{ kind: "root", root }])}\n`);

  const azure = new TestAzure({ journal: open(path) });
  expect((await azure.read(id)).properties).toEqual({
    any: "thing",
    provisioningState: "Succeeded",
  });
  expect(azure.simulator.virtualMachines()).toEqual([]);
  await azure.send("DELETE", GROUP);
  azure.settle();
  expect(azure.simulator.resources()).toEqual([]);
});

test("the journal is private, and forgets overwritten versions at each start", async () => {
  const path = journalPath();
  const azure = await azureWithGroup({ journal: open(path) });
  await azure.send("PATCH", GROUP, { tags: { version: "outdated" } });
  await azure.send("PATCH", GROUP, { tags: { version: "current" } });

  new TestAzure({ journal: open(path) }).simulator.close();
  expect(readFileSync(path, "utf8")).toContain("current");
  expect(readFileSync(path, "utf8")).not.toContain("outdated");
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.each([
  ['{"format":2}\n', "is not a simulator journal of format 1"],
  ['{"format":1}\n[{\n[]\n', "is damaged at line 2"],
])("a journal that cannot be trusted is refused and left alone (%#)", (content, reason) => {
  const path = journalPath();
  writeFileSync(path, content);
  expect(() => new TestAzure({ journal: open(path) })).toThrow(reason);
  expect(readFileSync(path, "utf8")).toBe(content);
});
