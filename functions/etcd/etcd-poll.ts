import { pollEtcd } from "../../shared/etcd/poll.ts";
import { onPhase } from "../triggers.ts";

onPhase(pollEtcd.name);
