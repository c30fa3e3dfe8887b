import { WORKERS } from "../../shared/topology/memory.ts";
import { onPhase } from "../triggers.ts";

onPhase(WORKERS);
