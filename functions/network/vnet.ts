import { virtualNetwork } from "../../shared/azure/types/virtual-network.ts";
import { onPhase } from "../triggers.ts";

onPhase(virtualNetwork.phase);
