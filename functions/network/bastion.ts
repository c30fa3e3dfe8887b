import { bastionHost } from "../../shared/azure/types/bastion-host.ts";
import { onPhase } from "../triggers.ts";

onPhase(bastionHost.phase);
