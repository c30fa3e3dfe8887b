import { natGateway } from "../../shared/network/types/nat-gateway.ts";
import { onPhase } from "../triggers.ts";

onPhase(natGateway.phase);
