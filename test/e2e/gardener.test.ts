import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { slipway } from "../cli/slipway.ts";
import { annotated, OPERATION } from "../shared/jobs/gardener/shoots.ts";
import { Kubectl } from "../support/kubectl.ts";
import { dataFolder, startLocalStack } from "../support/local-stack.ts";

const EXAMPLE = resolve("examples/infrastructure.yaml");
const [secret, infrastructure] = parseAllDocuments(readFileSync(EXAMPLE, "utf8")).map((document) =>
  document.toJS(),
);
const QUAY = ["infra", "quay", "-n", "shoot--harbour--quay"];

type Stack = Awaited<ReturnType<typeof startLocalStack>>;

async function run({ dataDir }: Stack, args: string[], ...documents: object[]) {
  const { code, stdout, stderr } = await slipway(args, {
    cwd: dataDir,
    env: { SLIPWAY_KUBECONFIG: join(dataDir, "kubeconfig") },
    input: documents.map((document) => stringify(document)).join("---\n"),
  });
  expect(code, stderr).toBe(0);
  return stdout;
}

/** A new installation, with empty tables, whose simulator has what the old one's had. */
async function successorOf(old: Stack) {
  await old.stop();
  const dataDir = dataFolder();
  await (await startLocalStack({ dataDir })).stop();
  cpSync(join(old.dataDir, "state", "arm.json"), join(dataDir, "state", "arm.json"));
  return startLocalStack({ dataDir, speed: 100 });
}

test("a network moves through three installations with no write, and the last deletes it", async () => {
  const a = await startLocalStack({ speed: 100 });
  expect(await run(a, ["plan", "-f", EXAMPLE, "--offline"])).toContain("worker_route_table");
  expect(await run(a, ["apply", "-f", EXAMPLE, "--wait"])).toContain("quay is ready.");
  expect(await run(a, ["describe", ...QUAY])).toContain("shoot--harbour--quay-nat-gateway-z2-ip");
  const writes = await a.simulator.writes();
  await run(a, ["apply", "-f", "-", "--wait"], annotated(infrastructure, "migrate"));
  const exported = parse(await run(a, ["get", ...QUAY, "-o", "yaml"]));
  expect(exported.status.lastOperation).toMatchObject({ type: "Migrate", state: "Succeeded" });

  const b = await successorOf(a);
  await run(b, ["apply", "-f", "-", "--wait"], secret, annotated(exported, "restore"));
  expect((await b.api.get(exported)).status).toMatchObject({
    lastOperation: { type: "Restore", state: "Succeeded" },
    providerStatus: exported.status.providerStatus,
  });
  const atB = new Kubectl(b);
  await atB.run(["annotate", ...QUAY, `${OPERATION}=migrate`]);
  await atB.run(["wait", ...QUAY, "--for=condition=Migrated", "--timeout=60s"]);
  const { state } = JSON.parse(await atB.run(["get", ...QUAY, "-o", "json"])).status;
  await run(b, ["delete", ...QUAY, "--wait"]);

  const c = await successorOf(b);
  const atC = new Kubectl(c);
  await atC.run(["apply", "-f", "-"], secret, annotated(infrastructure, "wait-for-state"));
  const patch = JSON.stringify({ status: { state } });
  await atC.run(["patch", ...QUAY, "--subresource=status", "--type=merge", "-p", patch]);
  await atC.run(["annotate", ...QUAY, "--overwrite", `${OPERATION}=restore`]);
  await atC.run(["wait", ...QUAY, "--for=condition=Ready", "--timeout=60s"]);
  expect(await c.simulator.writes()).toEqual(writes);

  await run(c, ["delete", "-f", EXAMPLE, "--wait"]);
  expect(await c.simulator.resources()).toEqual([]);
});
