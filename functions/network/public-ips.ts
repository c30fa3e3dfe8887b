import { publicIp } from "../../shared/azure/types/public-ip.ts";
import { onPhase } from "../triggers.ts";

onPhase(publicIp.phase);
