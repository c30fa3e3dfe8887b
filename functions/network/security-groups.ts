import { securityGroup } from "../../shared/azure/types/security-group.ts";
import { onPhase } from "../triggers.ts";

onPhase(securityGroup.phase);
