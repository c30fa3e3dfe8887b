import { routeTable } from "../../shared/azure/types/route-table.ts";
import { onPhase } from "../triggers.ts";

onPhase(routeTable.phase);
