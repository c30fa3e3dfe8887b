import { pollEtcd } from "../../shared/jobs/etcd/poll.ts";
import { onPhase } from "../triggers.ts";

onPhase(pollEtcd.name);
