import { resourceGroup } from "../../shared/azure/types/resource-group.ts";
import { onPhase } from "../triggers.ts";

onPhase(resourceGroup.phase);
