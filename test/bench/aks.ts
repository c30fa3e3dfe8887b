import { loadavg } from "node:os";
import { AKS_DURATIONS } from "../../infra/local/arm/simulator.ts";
import { AKS_CONFIGURATION } from "../support/opentofu.ts";
import { runPeer, runSlipway, untilAksWorks } from "./aks-builds.ts";
import type { Build, Ours, Theirs } from "./aks-builds.ts";
import { aksChain } from "./aks-floor.ts";
import { againstChain, type Yardsticks } from "./floor.ts";
import { subscriptionNumber } from "./arm-calls.ts";
import { callSimulator } from "./machines.ts";
import { withPeer } from "./peer.ts";
import { atMost, faster, say, seconds, type Result } from "./result.ts";
import { allEnded, withStack, type BenchStack } from "./stack.ts";

const ASO: Build = { name: "aso", api: "aso", subscription: subscriptionNumber(1) };
const MANAGED: Build = { name: "managed", api: "managed", subscription: subscriptionNumber(2) };
/** Built by an AKS that makes inline pools one after another. */
const SERIAL: Build = { name: "serial", api: "aso", subscription: subscriptionNumber(3) };
const SERIAL_POOL = AKS_DURATIONS.createPool;
const PEER: Build = { ...ASO, subscription: subscriptionNumber(4) };
const PEER_WITH_VNET: Build = { ...MANAGED, subscription: subscriptionNumber(5) };

export async function measure(): Promise<Result[]> {
  const settings = { SLIPWAY_MACHINES: "true" };
  const [aso, managed, serial, peer, peerWithVnet] = await withStack({ settings }, buildAll);
  const loads = loadavg().map((load) => load.toFixed(1));
  say(`the load over the last 1, 5 and 15 minutes was ${loads.join(", ")}`);

  const ifSerial = `AKS, ASO API, if a second inline pool took ${SERIAL_POOL} s and not 0 s`;
  return [
    ...times("AKS with two pools, ASO API, apply to Ready", aso, await aksChain("aso"), peer),
    ...requests(aso, peer),
    ...times(
      "AKS with two pools and a VNet, AzureManaged API, apply to Ready",
      managed,
      await aksChain("managed"),
      peerWithVnet,
    ),
    ...requests(managed, peerWithVnet),
    ...times(ifSerial, serial, await aksChain("aso", SERIAL_POOL), peer),
    requests(serial, peer)[0]!,
  ];
}

/** The builds start in turn, each while the others only wait for AKS. */
function buildAll(stack: BenchStack) {
  const managed = async () => {
    await untilAksWorks(stack, ASO);
    return runSlipway(stack, MANAGED);
  };
  const serial = async () => {
    await untilAksWorks(stack, MANAGED);
    // It applies to creates from now on. OpenTofu sends one pool inline, so its time is the same.
    const sent = { inlinePoolSeconds: SERIAL_POOL };
    await callSimulator(stack, "POST", "/_simulator/aks/settings", sent);
    return runSlipway(stack, SERIAL);
  };
  const peer = async (build: Build, after: Build) => {
    await untilAksWorks(stack, after);
    const { subscription } = build;
    return withPeer(stack, subscription, (tofu) => runPeer(stack, tofu, build), AKS_CONFIGURATION);
  };
  return allEnded([
    runSlipway(stack, ASO),
    managed(),
    serial(),
    peer(PEER, SERIAL),
    peer(PEER_WITH_VNET, PEER),
  ]);
}

function times(measure: string, { create }: Ours, chain: Yardsticks, peer: Theirs) {
  const slipway = seconds(create.duration);
  return [
    againstChain(1.05, measure, create.duration, chain),
    faster(1.5, peer.duration / create.duration, {
      measure: "The same",
      slipway,
      against: `OpenTofu: ${seconds(peer.duration)} from its first request, of which 20 s is a fixed sleep`,
    }),
  ];
}

function requests({ create, check }: Ours, { apply, plan }: Theirs) {
  const compare = (step: string, count: number, command: string, theirs: number) =>
    atMost(0.7, count / theirs, {
      measure: `The same: ARM requests to ${step}`,
      slipway: String(count),
      against: `\`tofu ${command}\`: ${theirs}`,
    });
  return [
    compare("create", create.requests, "apply", apply.requests),
    compare("check", check.requests, "plan", plan.requests),
  ];
}
