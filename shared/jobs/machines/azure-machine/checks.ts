import type { Arm } from "../../../azure/client/arm.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { checkFailed, withAdvice } from "./advice.ts";
import { readVmIdentities, type VmIdentity } from "./checks/identities.ts";
import { checkImage } from "./checks/image.ts";
import { checkQuota } from "./checks/quota.ts";
import { shortfallsOf, whyUnavailable } from "./checks/size-fit.ts";
import { findSize, listSkus, sizeFactsOf } from "./checks/sizes.ts";
import type { MachineInput, SizeFacts } from "./plan/input.ts";

/** What the checks learn, for the plan and for azure.json. */
export interface Checked {
  size: SizeFacts | undefined;
  identities: VmIdentity[];
}

/**
 * Checks what commonly fails twenty minutes in: the size in that region and zone, the image and the
 * identities. It only reads, and the answers are shared between machines. Throws Blocked, with
 * Azure's code as the reason, or ArmError.
 */
export async function checkMachine(arm: Arm, input: MachineInput): Promise<Checked> {
  const size = await checkSize(arm, input);
  await checkImage(arm, input);
  return { size, identities: await readVmIdentities(arm, input.spec) };
}

/** Checks that the vCPU quotas have room for these new machines of one cluster, all together. */
export async function checkMachinesFit(arm: Arm, machines: MachineInput[]): Promise<void> {
  const network = machines[0]?.network;
  const demands = machines.map(({ spec }) => ({ spec, count: 1 }));
  if (network) await checkQuota(arm, network, demands);
}

async function checkSize(arm: Arm, input: MachineInput): Promise<SizeFacts | undefined> {
  const { spec, network } = input;
  const skus = await listSkus(arm, network);
  if (!skus?.length) return undefined;
  const size = findSize(skus, spec.vmSize);
  if (!size) throw checkFailed("SkuNotAvailable", `${network.location} has no size ${spec.vmSize}`);
  const unavailable = whyUnavailable(input, size);
  if (unavailable) throw checkFailed("SkuNotAvailable", unavailable);
  const shortfalls = shortfallsOf(input, size);
  if (shortfalls.length === 0) return sizeFactsOf(skus, size);
  const cause = `size ${spec.vmSize} ${shortfalls.join(", and ")}`;
  throw new Blocked("SizeUnsuitable", withAdvice("SizeUnsuitable", cause));
}
