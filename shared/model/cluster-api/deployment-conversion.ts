import { z } from "zod";
import type { Versioning } from "../kind.ts";
import { referenceCodec } from "./codecs.ts";
import { STRATEGY_MOVES, TIMEOUT_MOVES } from "./topology-settings.ts";
import { convert, type Moves } from "./conversion.ts";

const schema = z.strictObject({
  spec: z.record(z.string(), z.unknown()).optional().describe("Stored as given."),
});

const MOVES: Moves = {
  spec: [
    ...STRATEGY_MOVES,
    ["strategy.remediation.maxInFlight", "remediation.maxInFlight"],
    ["rolloutAfter", "rollout.after"],
    ["machineNamingStrategy", "machineNaming"],
    ["minReadySeconds", "template.spec.minReadySeconds"],
  ],
  "spec.template.spec": [
    ["infrastructureRef", "infrastructureRef", referenceCodec],
    ...TIMEOUT_MOVES,
  ],
  "spec.template.spec.bootstrap": [["configRef", "configRef", referenceCodec]],
};

/** Fields that it does not know, or cannot read, are the same in both versions. */
export const machineDeploymentVersioning: Versioning = {
  schemas: { v1beta1: schema, v1beta2: schema },
  convert: (object, version) => convert(MOVES, object, version),
};
