import { vnetPeering } from "../../shared/network/types/vnet-peering.ts";
import { onPhase } from "../triggers.ts";

onPhase(vnetPeering.phase);
