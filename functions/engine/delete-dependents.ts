import { DELETE_DEPENDENTS } from "../../shared/engine/dependents/deletion-job.ts";
import { onPhase } from "../triggers.ts";

onPhase(DELETE_DEPENDENTS);
