import { defineConfig } from "vitest/config";

/** They repeat a whole scenario for each of hundreds of side effects, faults, fields or edits. */
const PROOFS = [
  "test/proof/{aks-*,crash-*,machine-*,rollout-*,sabotage,schedules,plan}.test.ts",
  "test/shared/api/access.test.ts",
  "test/shared/every-field/azure-cluster.test.ts",
  "test/shared/jobs/topology/schema/every-field.test.ts",
  "test/shared/jobs/rollout/random.test.ts",
  "test/shared/azure/reconcile/{edits,fixed-fields,scale,turns}.test.ts",
  // Slow for another reason: each export and restore derives its key with scrypt.
  "test/shared/operations/restore.test.ts",
];

/** Each of their tests builds a whole cluster, which takes seconds. */
const MACHINES = [
  "test/cli/{,plan-}machines.test.ts",
  "test/**/whole-*.test.ts",
  "test/{cli,shared}/**/day-two/*.test.ts",
  "test/shared/jobs/machines/bootstrap/job.test.ts",
  "test/shared/jobs/machines/cluster/*.test.ts",
  "test/shared/jobs/machines/control-plane/{create,change}.test.ts",
  "test/shared/jobs/machines/deletion/*.test.ts",
  "test/shared/jobs/machines/machine/{deletion,lifecycle}.test.ts",
  "test/shared/jobs/machines/machine-deployment/templates.test.ts",
  "test/shared/jobs/machines/machine-set/{hundred,scaling}.test.ts",
];

/** They start the local stack or its workers many times. Unlike e2e, they need only Node. */
const PROCESSES = [
  "test/cli/{plan,serve}.test.ts",
  "test/infra/local/{signals,stack,host/workers}.test.ts",
];

/** The cheap part of "unit": the foundations, the engine, the API, and one run of each example. */
const QUICK = [
  "test/docs/*.test.ts",
  "test/cli/{*render,reader,rollout,states,variables,wait}.test.ts",
  "test/shared/{api,console,engine,go-template,kube,model,runtime,store}/**/*.test.ts",
  "test/shared/azure/reconcile/{cidr,costs,merge,names}.test.ts",
  "test/shared/jobs/*/{create,kind,validate}.test.ts",
  "test/shared/jobs/*/{analysis,render,rules,variables}/*.test.ts",
];
const NOT_QUICK = [
  ...MACHINES,
  "test/shared/api/{access,large-apply}.test.ts",
  "test/shared/store/table-contract.test.ts",
];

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

const TIMEOUTS = { testTimeout: 90_000, hookTimeout: 90_000 };

export default defineConfig({
  test: {
    // By default one core is left idle, which on two of them doubles the time.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**", ...PROOFS, ...MACHINES, ...PROCESSES, ...ISOLATED],
          globalSetup: "test/support/build.ts",
          isolate: false,
          ...TIMEOUTS,
        },
      },
      { test: { name: "quick", include: QUICK, exclude: NOT_QUICK, isolate: false, ...TIMEOUTS } },
      {
        test: {
          name: "processes",
          include: PROCESSES,
          globalSetup: "test/support/build.ts",
          ...TIMEOUTS,
        },
      },
      { test: { name: "isolated", include: ISOLATED, ...TIMEOUTS } },
      {
        test: {
          name: "machines",
          include: MACHINES,
          isolate: false,
          ...TIMEOUTS,
          testTimeout: 300_000,
        },
      },
      { test: { name: "crashes", include: PROOFS, ...TIMEOUTS } },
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
