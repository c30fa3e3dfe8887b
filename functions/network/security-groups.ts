import { securityGroup } from "../../shared/network/types/security-group.ts";
import { onPhase } from "../triggers.ts";

onPhase(securityGroup.phase);
