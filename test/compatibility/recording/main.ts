// Has a release write the fixtures that later releases must open. See CONTRIBUTING.md.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { clientsFor } from "../../support/stack-clients.ts";
import { FILES, everyObject } from "../fixture.ts";
import { publicNames } from "../public-names.ts";
import { Checkout } from "./checkout.ts";
import { build, crash, startWork } from "./scenario.ts";
import { startStandIns } from "./stand-ins.ts";

const [checkout, output] = process.argv.slice(2);
if (!checkout || !output) throw new Error("usage: main.ts BUILT_CHECKOUT OUTPUT_FOLDER");

const release = new Checkout(resolve(checkout));
const scratch = mkdtempSync(join(tmpdir(), "slipway-recording-"));
const dataDir = join(scratch, "data");
const standIns = await startStandIns();

await createDataFolder();
await release.withStack({ dataDir, speed: 50 }, (stack) => build(release, stack, standIns));
// Slow enough that no operation ends, and no call times out, before all has been captured.
const slow = { dataDir, speed: 0.2, settings: { SLIPWAY_CALL_TIMEOUT: "30s" } };
const objects = await release.withStack(slow, async (stack) => {
  await startWork(stack);
  const [served] = await Promise.all([
    everyObject(clientsFor(stack.endpoints).api),
    release.slipway(stack, "export", join(scratch, FILES.export)),
  ]);
  await crash(stack);
  return served;
});
const recordedAt = Date.now();
await removeTlsKey();
await compactSimulator();
edit(FILES.tables, (text) => text.replaceAll(`${scratch}/`, ""));

const workload = Object.fromEntries(
  Object.entries(standIns.workload.objects).map(([plural, all]) => [plural, [...all.values()]]),
);
const recording = { recordedAt, hosts: standIns.hosts, workload, objects };
writeFileSync(join(scratch, FILES.recording), JSON.stringify(recording));
for (const file of Object.values(FILES)) {
  const path = join(output, `${file}.br`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, brotliCompressSync(readFileSync(join(scratch, file))));
}
const names = await publicNames(release.root);
writeFileSync(join(output, "public-names.json"), `${JSON.stringify(names, null, 2)}\n`);
rmSync(scratch, { recursive: true });

/** With keys that are plainly made up, in place of its random ones. */
async function createDataFolder() {
  const { openDataFolder } = await release.import("infra/local/data-folder.ts");
  await (await openDataFolder(dataDir, "simulator")).release();
  const key = btoa("a made-up key, for fixtures only");
  const secrets = {
    apiToken: "a-made-up-token-for-fixtures-only",
    encryptionKey: key,
    busKey: key,
  };
  edit(FILES.stack, (text) => JSON.stringify({ ...JSON.parse(text), secrets }));
}

/** The stack replaces an expired certificate when it starts, and so never misses the key. */
async function removeTlsKey() {
  const { createCertificates } = await release.import("infra/local/certificates.ts");
  const certificates = { ...(await createCertificates(Date.UTC(2020, 0, 1))), key: "" };
  edit(FILES.stack, (text) => JSON.stringify({ ...JSON.parse(text), certificates }));
}

/** Drops the simulator's history, its log of requests and its random signing key. */
async function compactSimulator() {
  const { FileJournal } = await release.import("infra/local/arm/state/journal.ts");
  const { State } = await release.import("infra/local/arm/state/state.ts");
  const journal = new FileJournal(join(scratch, FILES.azure));
  const changes = journal.read().filter(({ kind }) => kind !== "request" && kind !== "signingKey");
  // Opening the state compacts the journal.
  new State(() => [], Object.assign(journal, { read: () => changes })).commit();
  journal.close();
}

function edit(file: string, change: (text: string) => string) {
  const path = join(scratch, file);
  writeFileSync(path, change(readFileSync(path, "utf8")));
}
