import { defineConfig } from "vitest/config";

/** They play a whole story for each of hundreds of side effects, faults or edits, which takes minutes. */
const CRASHES = "test/proof/{crash-*,rollout-*,schedules,plan}.test.ts";

/**
 * The other files share a process, as loading the app for each would double the time. These mock a
 * module, or load a library that keeps the first environment that it sees.
 */
const ISOLATED = [
  "test/shared/azure/client/credentials.test.ts",
  "test/shared/jobs/rollout/extension.test.ts",
  "test/infra/local/arm/server.test.ts",
  "test/infra/local/tables/table-server.test.ts",
];

const PATIENCE = { testTimeout: 90_000, hookTimeout: 90_000 };

export default defineConfig({
  test: {
    // By default one core is left idle, which on two of them doubles the time.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**", CRASHES, ...ISOLATED],
          globalSetup: "test/support/build.ts",
          isolate: false,
          ...PATIENCE,
        },
      },
      { test: { name: "isolated", include: ISOLATED, ...PATIENCE } },
      { test: { name: "crashes", include: [CRASHES], ...PATIENCE } },
      {
        test: {
          name: "e2e",
          include: ["test/e2e/**/*.test.ts"],
          globalSetup: "test/support/build.ts",
          testTimeout: 300_000,
          hookTimeout: 120_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
