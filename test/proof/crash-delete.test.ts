import { it } from "vitest";
import { expectToSurviveEveryCrash } from "./crashes.ts";
import { PLAIN } from "./scenario.ts";

it.each(["own group", "own group with a stranger"] as const)(
  "deletes a network in its %s, and nothing else, wherever it crashes",
  { timeout: 600_000 },
  (site) => expectToSurviveEveryCrash({ site, from: PLAIN, to: undefined }),
);
