import { natGateway } from "../../shared/azure/types/nat-gateway.ts";
import { onPhase } from "../triggers.ts";

onPhase(natGateway.phase);
