import { loadBalancer } from "../../shared/azure/types/load-balancer.ts";
import { onPhase } from "../triggers.ts";

onPhase(loadBalancer.phase);
