import type { ImportRules } from "./rules.ts";
import { topologyRules } from "./topology.ts";

/** Each area's rules, in the order in which they see a copy. */
export const AREAS: readonly ImportRules[] = [topologyRules];
