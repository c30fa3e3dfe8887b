import { openShift } from "./openshift/router.ts";
import type { TrafficRouter } from "./router.ts";

export const ROUTERS: TrafficRouter[] = [openShift];
