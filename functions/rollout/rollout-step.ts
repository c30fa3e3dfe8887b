import { rolloutStep } from "../../shared/jobs/rollout/step-phase.ts";
import { onPhase } from "../triggers.ts";

onPhase(rolloutStep.name);
