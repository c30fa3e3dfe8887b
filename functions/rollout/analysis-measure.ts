import { analysisMeasure } from "../../shared/rollout/analysis/measure.ts";
import { onPhase } from "../triggers.ts";

onPhase(analysisMeasure.name);
