import { it } from "vitest";
import { expectToSurviveEveryCrash } from "./crashes.ts";
import { PLAIN } from "./scenario.ts";

it("creates a network, with no write repeated, wherever it crashes", { timeout: 600_000 }, () =>
  expectToSurviveEveryCrash({ site: "own group", from: undefined, to: PLAIN }),
);
