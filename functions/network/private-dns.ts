import { privateDnsZone } from "../../shared/network/types/private-dns.ts";
import { onPhase } from "../triggers.ts";

onPhase(privateDnsZone.phase);
