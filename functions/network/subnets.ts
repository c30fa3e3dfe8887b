import { subnet } from "../../shared/network/types/subnet.ts";
import { onPhase } from "../triggers.ts";

onPhase(subnet.phase);
