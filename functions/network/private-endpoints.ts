import { privateEndpoint } from "../../shared/network/types/private-endpoint.ts";
import { onPhase } from "../triggers.ts";

onPhase(privateEndpoint.phase);
