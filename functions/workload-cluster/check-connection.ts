import { CHECK_CONNECTION } from "../../shared/jobs/workload-cluster/job.ts";
import { onPhase } from "../triggers.ts";

onPhase(CHECK_CONNECTION);
