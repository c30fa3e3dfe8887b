import type { ArmBody } from "../../../../infra/local/arm/simulator.ts";
import type { VmDescription } from "../virtual-machine.ts";

export const CHART_HOST = "charts.test";

/** What the process inside the cloud tells the test. */
export type Report =
  | { type: "serving" }
  | { type: "powerOn"; vm: VmDescription }
  | { type: "powerOff"; name: string }
  | { type: "resources"; resources: ArmBody[] };
