import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createCertificates, needsRenewal } from "../../../infra/local/certificates.ts";
import { type ArmMode, openDataFolder } from "../../../infra/local/data-folder.ts";
import { HOUR } from "../../../shared/runtime/clock.ts";
import { scratchFolder } from "./scratch.ts";

async function visit(root: string, mode: ArmMode = "simulator") {
  const folder = await openDataFolder(root, mode);
  await folder.release();
  return folder;
}

function editRecord(root: string, changes: object): void {
  const path = join(root, "state", "stack.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...changes }));
}

test.each([
  ["simulator", "azure"],
  ["azure", "simulator"],
] as const)("a folder made for %s refuses %s", async (made, other) => {
  const root = scratchFolder();
  const { secrets } = await visit(root, made);
  await expect(visit(root, other)).rejects.toThrow(
    `was made with --arm ${made}, not --arm ${other}`,
  );
  expect((await visit(root, made)).secrets).toEqual(secrets);
});

test("a folder in use is refused, with the process that has it", async () => {
  const root = scratchFolder();
  const folder = await openDataFolder(root, "simulator");
  onTestFinished(() => folder.release());
  await expect(visit(root)).rejects.toThrow(`is in use by process ${process.pid}`);
});

test("a lock that nobody renews is taken over, although its process id is in use again", async () => {
  const root = scratchFolder();
  const { secrets, paths } = await visit(root);
  const nearlyStale = new Date(Date.now() - 8500);
  mkdirSync(join(paths.state, "lock"));
  utimesSync(join(paths.state, "lock"), nearlyStale, nearlyStale);
  writeFileSync(join(paths.state, "lock.pid"), String(process.pid));
  expect((await visit(root)).secrets).toEqual(secrets);
});

test("a killed process's lock is taken over without waiting for it to go stale", async () => {
  const root = scratchFolder();
  const { secrets, paths } = await visit(root);
  const neverStale = new Date(Date.now() + HOUR);
  mkdirSync(join(paths.state, "lock"));
  utimesSync(join(paths.state, "lock"), neverStale, neverStale);
  const { pid } = spawnSync(process.execPath, ["-e", "process.kill(process.pid, 'SIGKILL')"]);
  writeFileSync(join(paths.state, "lock.pid"), String(pid));
  expect((await visit(root)).secrets).toEqual(secrets);
});

test("certificates near their expiry are renewed, and the secrets stay", async () => {
  const root = scratchFolder();
  const before = await visit(root);
  const ageing = await createCertificates(Date.now() - 350 * 24 * HOUR);
  editRecord(root, { certificates: ageing });

  const after = await visit(root);
  expect(after.certificates).not.toEqual(ageing);
  expect(needsRenewal(after.certificates)).toBe(false);
  expect(after.secrets).toEqual(before.secrets);
});

test.each([
  [{ format: 2 }, "has format 2"],
  [{ secrets: {} }, "is damaged"],
])("a record with %j is refused, not replaced", async (changes, message) => {
  const root = scratchFolder();
  await visit(root);
  editRecord(root, changes);
  await expect(visit(root)).rejects.toThrow(message);
});

test("someone else's kubeconfig is never overwritten", async () => {
  const root = scratchFolder();
  writeFileSync(join(root, "kubeconfig"), "theirs");
  await expect(visit(root)).rejects.toThrow("has a kubeconfig already");
});

test("git is told to ignore a folder of our own whole, and only our files in a shared one", async () => {
  const [own, shared] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(shared, "cluster.yaml"), "");
  await Promise.all([visit(own), visit(shared)]);
  const patterns = (root: string) => readFileSync(join(root, ".gitignore"), "utf8").split("\n");
  expect(patterns(own)).toContain("*");
  expect(patterns(shared)).toEqual(expect.arrayContaining(["/state", "/kubeconfig"]));
  expect(patterns(shared)).not.toContain("*");
});
