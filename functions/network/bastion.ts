import { bastionHost } from "../../shared/network/types/bastion-host.ts";
import { onPhase } from "../triggers.ts";

onPhase(bastionHost.phase);
