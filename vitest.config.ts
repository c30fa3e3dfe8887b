import { defineConfig } from "vitest/config";

/** They play a whole story for each of hundreds of side effects, which takes minutes. */
const CRASHES = "test/proof/crash-*.test.ts";

export default defineConfig({
  test: {
    // By default one core is left idle, which on two of them doubles the time.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**", CRASHES],
          globalSetup: "test/support/build.ts",
          testTimeout: 90_000,
          hookTimeout: 90_000,
        },
      },
      { test: { name: "crashes", include: [CRASHES] } },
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
