import { analysisMeasure } from "../../shared/jobs/rollout/analysis/measure.ts";
import { onPhase } from "../triggers.ts";

onPhase(analysisMeasure.name);
