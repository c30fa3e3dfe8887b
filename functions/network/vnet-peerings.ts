import { vnetPeering } from "../../shared/azure/types/vnet-peering.ts";
import { onPhase } from "../triggers.ts";

onPhase(vnetPeering.phase);
