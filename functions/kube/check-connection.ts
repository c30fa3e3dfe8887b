import { CHECK_CONNECTION } from "../../shared/kube/connection-job.ts";
import { onPhase } from "../triggers.ts";

onPhase(CHECK_CONNECTION);
