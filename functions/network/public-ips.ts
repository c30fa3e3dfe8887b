import { publicIp } from "../../shared/network/types/public-ip.ts";
import { onPhase } from "../triggers.ts";

onPhase(publicIp.phase);
