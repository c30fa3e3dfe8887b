import { rolloutStep } from "../../shared/rollout/step-phase.ts";
import { onPhase } from "../triggers.ts";

onPhase(rolloutStep.name);
