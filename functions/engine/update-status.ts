import { UPDATE_STATUS } from "../../shared/engine/pipeline.ts";
import { onPhase } from "../triggers.ts";

onPhase(UPDATE_STATUS);
