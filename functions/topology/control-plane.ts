import { CONTROL_PLANE } from "../../shared/topology/memory.ts";
import { onPhase } from "../triggers.ts";

onPhase(CONTROL_PLANE);
