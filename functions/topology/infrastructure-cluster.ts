import { INFRASTRUCTURE } from "../../shared/jobs/topology/checkpoint.ts";
import { onPhase } from "../triggers.ts";

onPhase(INFRASTRUCTURE);
