import { describe, expect, it } from "vitest";
import { refusalOf } from "../../../shared/kube/address-guard.ts";

// The guard is a pure function, and nothing here connects to any of these addresses.
function judge(resolved: string, settings: object = {}, host = "api.example.com") {
  return refusalOf({ host, resolved }, { allowLoopback: false, allowed: undefined, ...settings });
}

it.each(["20.50.1.1", "10.0.0.4", "172.16.0.1", "100.64.0.1", "2603:1020::1", "fd00::1"])(
  "%s may be reached",
  (address) => expect(judge(address)).toBeUndefined(),
);

it.each([
  ["169.254.169.254", "link-local"],
  ["::ffff:169.254.169.254", "link-local"],
  ["::ffff:a9fe:a9fe", "link-local"],
  ["fe80::1%eth0", "link-local"],
  ["168.63.129.16", "host agent"],
  ["0.0.0.0", "not the address of a host"],
  ["::", "not the address of a host"],
  ["224.0.0.1", "multicast"],
  ["255.255.255.255", "broadcast"],
  ["64:ff9b::a9fe:a9fe", "translated"],
  ["2002:a9fe:a9fe::", "tunnelled"],
  ["nonsense", "does not resolve"],
])("%s is refused, whatever the settings", (address, why) => {
  expect(judge(address, { allowLoopback: true, allowed: ["0.0.0.0/0", "::/0"] })).toContain(why);
});

it.each(["127.0.0.1", "127.8.8.8", "::1", "::ffff:127.0.0.1"])(
  "%s takes the setting for loopback",
  (address) => {
    expect(judge(address, { allowed: ["api.example.com"] })).toBe(
      `api.example.com resolves to ${address}, which is loopback, and SLIPWAY_ALLOW_LOOPBACK is not set`,
    );
    expect(judge(address, { allowLoopback: true })).toBeUndefined();
  },
);

describe("an allow-list", () => {
  const allowed = ["10.1.0.0/16", "20.0.0.7", "*.azmk8s.io", "api.example.org"];

  it.each([
    ["other.test", "10.1.2.3", true],
    ["other.test", "::ffff:10.1.2.3", true],
    ["other.test", "20.0.0.7", true],
    ["Prod.westeurope.AZMK8S.io.", "20.9.9.9", true],
    ["api.example.org", "20.9.9.9", true],
    ["other.test", "10.2.0.1", false],
    ["other.test", "2603:1020::1", false],
    ["notazmk8s.io", "20.9.9.9", false],
    ["azmk8s.io.other.test", "20.9.9.9", false],
    ["x.api.example.org", "20.9.9.9", false],
  ])("given %s at %s, admits it: %s", (host, address, isAdmitted) => {
    expect(judge(address, { allowed }, host) === undefined).toBe(isAdmitted);
  });
});
