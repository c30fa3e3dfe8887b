import { resourceGroup } from "../../shared/network/types/resource-group.ts";
import { onPhase } from "../triggers.ts";

onPhase(resourceGroup.phase);
