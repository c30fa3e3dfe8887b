import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Credential } from "../../cli/client/credential.ts";
import { readKubeconfig } from "../../cli/client/kubeconfig.ts";
import { httpsTransport } from "../../cli/client/transport.ts";
import { createCertificates } from "../../infra/local/certificates.ts";
import { HOUR, MINUTE, SECOND } from "../../shared/runtime/clock.ts";
import { kubeconfigFor } from "../support/kubeconfig.ts";
import { dataFolder } from "../support/local-stack.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { slipway } from "./slipway.ts";

const V1 = "client.authentication.k8s.io/v1";
const { key, cert, ca } = await createCertificates();

/** A server that takes the tokens in `accepted`, and a client of it with that kubeconfig user. */
async function connectAs(user: object, folder = dataFolder()) {
  const accepted = new Set(["good"]);
  const seen: string[] = [];
  const server = createServer({ key, cert }, ({ headers }, response) => {
    const token = headers.authorization!.replace("Bearer ", "");
    seen.push(token);
    response.statusCode = accepted.has(token) ? 200 : 401;
    response.end(JSON.stringify({ message: "the token is not valid: wrong audience" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const cluster = {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    "certificate-authority-data": btoa(ca),
  };
  writeFileSync(join(folder, "kubeconfig"), kubeconfigFor(cluster, user));
  const send = httpsTransport(await readKubeconfig(join(folder, "kubeconfig")));
  return { get: () => send("GET", "/"), accepted, seen, cluster };
}

const plugin = (script: string, more = {}) => ({
  exec: { apiVersion: V1, command: process.execPath, args: ["-e", script], ...more },
});
const answer = (status: object, apiVersion = V1) =>
  `console.log(JSON.stringify(${JSON.stringify({ apiVersion, kind: "ExecCredential", status })}))`;

describe("an exec plugin", () => {
  test.each([V1, `${V1}beta1`])(
    "of %s runs once, with its arguments as written",
    async (apiVersion) => {
      const log = join(dataFolder(), "log");
      const script = `
      const { LOG, KUBERNETES_EXEC_INFO: info } = process.env;
      fs.appendFileSync(LOG, JSON.stringify([process.argv[1], JSON.parse(info)]));
      ${answer({ token: "good", expirationTimestamp: "2999-01-01T00:00:00+01:00" }, apiVersion)}`;
      const { get, seen, cluster } = await connectAs(
        plugin(script, {
          apiVersion,
          args: ["-e", script, "$HOME; two words"],
          env: [{ name: "LOG", value: log }],
          provideClusterInfo: true,
          interactiveMode: "Never",
        }),
      );
      await Promise.all([get(), get()]);
      await get();
      expect(seen).toEqual(["good", "good", "good"]);
      expect(JSON.parse(readFileSync(log, "utf8"))).toEqual([
        "$HOME; two words",
        { apiVersion, kind: "ExecCredential", spec: { interactive: false, cluster } },
      ]);
    },
  );

  test("is found beside the kubeconfig, and runs again once its token has expired", async () => {
    const folder = dataFolder();
    const install = (token: string) => {
      const script = answer({ token, expirationTimestamp: "2001-01-01T00:00:00Z" });
      writeFileSync(join(folder, "login"), `#!/usr/bin/env node\n${script}`, { mode: 0o755 });
    };
    const { get, seen, accepted } = await connectAs(
      { exec: { apiVersion: V1, command: "./login" } },
      folder,
    );
    accepted.add("newer");
    for (const token of ["good", "newer"]) {
      install(token);
      await get();
    }
    expect(seen).toEqual(["good", "newer"]);
  });

  test.each([
    [plugin("process.exit(3)"), "it exited with code 3"],
    [plugin("console.log('s3cret')"), "it did not print an ExecCredential in JSON"],
    [plugin("console.log('x'.repeat(2e6))"), "it printed more than 1 MiB"],
    [plugin(answer({ clientKeyData: "s3cret" })), "status.token: is missing"],
    [plugin(answer({ token: "s3cret\nmore" })), "holds no token"],
    [plugin(answer({ token: "s3cret", expirationTimestamp: "soon" })), "expirationTimestamp"],
    [plugin(answer({ token: "s3cret" }, `${V1}beta1`)), `it did not answer in ${V1}`],
    [plugin("", { command: "./absent", installHint: "Ask IT." }), "it is not installed. Ask IT."],
    [plugin("", { interactiveMode: "Always" }), "standard input is not a terminal"],
    [plugin("", { apiVersion: `${V1}alpha1` }), "exec.apiVersion"],
    [{ tokenFile: "absent" }, "cannot read its tokenFile"],
    [{}, "has no token, tokenFile or exec"],
  ])("that fails says why, and quotes no secret: %#", async (user, message) => {
    const error = await connectAs(user)
      .then(({ get }) => get())
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "CliError", message: expect.stringContaining(message) });
    expect(error.message).not.toContain("s3cret");
  });

  test("is not run from a kubeconfig that nobody named", async () => {
    const cwd = dataFolder();
    await mkdir(join(cwd, ".slipway"));
    await connectAs(plugin(answer({ token: "good" })), join(cwd, ".slipway"));
    expect(await slipway(["get", "clusters"], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("If you trust it, pass --kubeconfig ./.slipway/kubeconfig"),
    });
  });
});

test("a tokenFile is read as saved, and again when its token is refused", async () => {
  const folder = dataFolder();
  writeFileSync(join(folder, "token"), "\uFEFFgood\r\n", "utf16le");
  const { get, seen, accepted } = await connectAs({ tokenFile: "token" }, folder);
  await get();
  accepted.clear();
  await expect(get()).rejects.toThrow("refused the token: wrong audience.");
  await expect(get()).rejects.toThrow("refused the token");
  accepted.add("newer");
  writeFileSync(join(folder, "token"), "newer");
  await get();
  expect(seen).toEqual(["good", "good", "good", "good", "newer"]);
});

test("a token is renewed before it expires, and outlives a renewal that fails", async () => {
  const clock = new VirtualClock();
  const tokens = ["first", "second"];
  const credential = new Credential(async () => {
    const token = tokens.shift();
    if (!token) throw new Error("signed out");
    return { token, expiresAt: clock.now() + HOUR };
  }, clock);
  const after = (delay: number) => {
    clock.advance(delay);
    return credential.token();
  };
  expect(await after(0)).toBe("first");
  expect(await after(58 * MINUTE)).toBe("first");
  expect(await after(90 * SECOND)).toBe("second");
  expect(await after(HOUR - SECOND)).toBe("second");
  await expect(after(SECOND)).rejects.toThrow("signed out");
});
