import { it } from "vitest";
import { expectToSurviveEveryCrash, ROOMY } from "./crashes.ts";

const to = { tag: "one", ports: [443], extraSubnet: false, extraRange: true };

it("changes rules and ranges and drops a subnet, wherever it crashes", { timeout: 600_000 }, () =>
  expectToSurviveEveryCrash({ site: "own group", from: ROOMY, to }),
);
