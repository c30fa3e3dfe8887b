import { loadBalancer } from "../../shared/network/types/load-balancer.ts";
import { onPhase } from "../triggers.ts";

onPhase(loadBalancer.phase);
