import { privateDnsZone } from "../../shared/azure/types/private-dns.ts";
import { onPhase } from "../triggers.ts";

onPhase(privateDnsZone.phase);
