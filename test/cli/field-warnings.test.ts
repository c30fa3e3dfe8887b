import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadDrafts } from "../../cli/apply/load.ts";
import { review } from "../../cli/apply/review.ts";
import { store } from "../../cli/apply/store.ts";
import { Client } from "../../cli/client/client.ts";
import { ApiError } from "../../cli/client/transport.ts";
import { plan } from "../../cli/commands/plan.ts";
import { World } from "../support/world.ts";
import { recordingTerminal } from "./terminal.ts";

const TEMPLATE = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: { name: worker }
spec:
  template:
    spec:
      vmSzie: Standard_D2s_v3
      osDisk:
        diskSizeGB: lots
`;

async function written() {
  const folder = await mkdtemp(join(tmpdir(), "slipway-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "machine.yaml");
  await writeFile(file, TEMPLATE);
  return { filename: [file], timeout: 1000 };
}

function expectPlaces(lines: string[]) {
  const text = lines.join("\n");
  expect(text).toContain(
    'machine.yaml:7: spec.template.spec.vmSzie: unknown field; did you mean "vmSize"?',
  );
  expect(text).toContain("machine.yaml:9: spec.template.spec.osDisk.diskSizeGB: must be a number");
}

test("plan gives each faulty field of a machine kind its file and line", async () => {
  const { terminal, lines } = recordingTerminal();

  expect(await plan({ ...(await written()), offline: true }, terminal)).toBe(0);

  expectPlaces(lines);
});

test("so does apply", async () => {
  const { terminal, lines } = recordingTerminal();
  const { api } = new World();
  const client = new Client(async (method, path, sent) => {
    const reply = await api.request(method, path, sent);
    if (reply.status >= 300) throw new ApiError(reply.status, reply.body.message);
    return reply;
  });

  await store(client, await review(client, await loadDrafts(await written(), terminal)), terminal);

  expectPlaces(lines);
});
