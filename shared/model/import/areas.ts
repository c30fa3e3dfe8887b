import { addonRules } from "./addons.ts";
import { aksRules } from "./aks.ts";
import { asoRules } from "./aso.ts";
import { identityRules } from "./identities.ts";
import { machineRules } from "./machines.ts";
import { networkRules } from "./networks.ts";
import type { ImportRules } from "./rules.ts";
import { topologyRules } from "./topology.ts";

/** Each area's rules, in the order in which they see a copy. */
export const AREAS: readonly ImportRules[] = [
  asoRules,
  identityRules,
  networkRules,
  aksRules,
  machineRules,
  addonRules,
  topologyRules,
];
