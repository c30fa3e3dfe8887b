import { virtualNetwork } from "../../shared/network/types/virtual-network.ts";
import { onPhase } from "../triggers.ts";

onPhase(virtualNetwork.phase);
