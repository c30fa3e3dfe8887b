import { privateEndpoint } from "../../shared/azure/types/private-endpoint.ts";
import { onPhase } from "../triggers.ts";

onPhase(privateEndpoint.phase);
