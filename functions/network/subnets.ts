import { subnet } from "../../shared/azure/types/subnet.ts";
import { onPhase } from "../triggers.ts";

onPhase(subnet.phase);
