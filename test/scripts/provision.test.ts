import { setImmediate as drain } from "node:timers/promises";
import { expect, test } from "vitest";
import { readDeployment } from "../../scripts/provision/deployment.ts";
import type { Answer } from "../../scripts/provision/resource-manager.ts";
import { awaitReferences, ensureKey } from "../../scripts/provision/vault.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

/** Gives the answers in turn, and the last from then on. A refresh always succeeds. */
function scripted(...answers: Partial<Answer>[]) {
  const methods: string[] = [];
  const arm = async (method: string) => {
    methods.push(method);
    const next = method === "POST" ? {} : answers.length > 1 ? answers.shift() : answers[0];
    return { status: 200, body: undefined, ...next };
  };
  return { arm, methods };
}

const reference = (status: string) => ({
  body: { value: [{ name: "KEY", properties: { status } }] },
});

async function waitOut(arm: ReturnType<typeof scripted>["arm"]) {
  const clock = new VirtualClock();
  const outcome = awaitReferences(arm, "/site", clock);
  for (await drain(); clock.nextAt; await drain()) clock.advance(clock.nextAt - clock.now());
  return outcome;
}

test.each([401, 403, 429, 500])(
  "no key is written when looking for it gives %i",
  async (status) => {
    const { arm, methods } = scripted({ status });
    await expect(ensureKey(arm, "/vault", "key")).rejects.toThrow(
      'cannot tell whether "key" exists',
    );
    expect(methods).toEqual(["GET"]);
  },
);

test("a deleted key is to be recovered", async () => {
  const { arm } = scripted({ status: 404 }, { status: 409 });
  await expect(ensureKey(arm, "/vault", "key")).rejects.toThrow("az keyvault secret recover");
});

test("references are refreshed until the role has arrived", async () => {
  const denied = reference("AccessToKeyVaultDenied");
  const { arm, methods } = scripted(denied, { status: 503 }, reference("Resolved"));
  expect(await waitOut(arm)).toBeUndefined();
  expect(methods).toEqual(["POST", "GET", "POST", "GET", "POST", "GET"]);
});

test.each([
  [reference("SecretNotFound"), "the app cannot yet read KEY (SecretNotFound)"],
  [{ status: 404 }, "Azure did not say whether the app can read the vault (HTTP 404)"],
])("the wait ends, and says what is wrong", async (answer, message) => {
  expect(await waitOut(scripted(answer).arm)).toBe(message);
});

test("outside azd, the hook says what it lacks", () => {
  expect(() => readDeployment({})).toThrow(/through `azd provision`[^]*SLIPWAY_VAULT_ID/);
});
