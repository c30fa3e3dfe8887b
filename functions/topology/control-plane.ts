import { CONTROL_PLANE } from "../../shared/jobs/topology/checkpoint.ts";
import { onPhase } from "../triggers.ts";

onPhase(CONTROL_PLANE);
