import { routeTable } from "../../shared/network/types/route-table.ts";
import { onPhase } from "../triggers.ts";

onPhase(routeTable.phase);
