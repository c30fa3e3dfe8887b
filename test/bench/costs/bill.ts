import { QUEUES } from "../../../shared/app.ts";
import type { Call } from "../../support/platform.ts";
import { billedSeconds, CALLS_PER_INSTANCE, instanceSeconds } from "../billed-time.ts";
import * as facts from "./prices.ts";
import { HOURS_A_MONTH, PRICES, type Size } from "./prices.ts";
import type { Usage } from "./usage.ts";

const INSTANCE_SECOND = facts.INSTANCE_GIGABYTES * PRICES.gigabyteSecond;
/** A tick starts the resyncs of a tenth of the clusters. */
const TICKS_AN_INTERVAL = 10;
/** The timer attends to this many objects at a time. */
const TIMER_CONCURRENCY = 16;

/** A month of so many idle clusters, in dollars. `empty` is an hour with none. */
export function monthlyBill(hour: Usage, empty: Usage, size: Size) {
  const messages = size * hour.calls.length * HOURS_A_MONTH;
  const ticks = hour.ticks.length * HOURS_A_MONTH;
  const tableOperations =
    (empty.tableOperations + size * (hour.tableOperations - empty.tableOperations)) * HOURS_A_MONTH;
  const busOperations = messages * facts.OPERATIONS_A_MESSAGE;

  const addedToTick = (timeIn(hour.ticks) - timeIn(empty.ticks)) / hour.ticks.length;
  const timerSeconds = ticks * billedSeconds((size * addedToTick) / TIMER_CONCURRENCY);
  const secondsAlone = size * instanceSeconds(hour.calls) * HOURS_A_MONTH;
  const sharers = Math.min(Math.max(1, size / TICKS_AN_INTERVAL), CALLS_PER_INSTANCE);

  const functions = new Set(hour.calls.map(({ name }) => name)).size;
  const logGigabytes = (facts.IDLE_LOG_GIGABYTES[size] * functions) / facts.FUNCTIONS_OF_A_NETWORK;
  const items = {
    bus: PRICES.busBase + Math.max(0, busOperations - PRICES.busIncluded) * PRICES.busOperation,
    executions: (messages + ticks) * PRICES.execution,
    compute: (timerSeconds + secondsAlone / sharers) * INSTANCE_SECOND,
    tables: tableOperations * PRICES.tableOperation,
    logs: logGigabytes * PRICES.logGigabyte,
    alerts: facts.LOG_ALERTS * PRICES.logAlert + QUEUES.length * PRICES.metricAlert,
  };
  const total = Object.values(items).reduce((sum, item) => sum + item, 0);
  const unshared = total + secondsAlone * (1 - 1 / sharers) * INSTANCE_SECOND;
  return { ...items, total, unshared };
}

/** A job on an installation that is otherwise idle, past the bus's included operations. */
export function jobPrice({ calls, tableOperations }: Usage) {
  return (
    calls.length * messagePrice() +
    instanceSeconds(calls) * INSTANCE_SECOND +
    tableOperations * PRICES.tableOperation
  );
}

/** For a month. */
export const EXTRAS = {
  keptWarm: facts.WARM_UPS_AN_HOUR * HOURS_A_MONTH * (messagePrice() + INSTANCE_SECOND),
  alwaysReady: facts.INSTANCE_GIGABYTES * HOURS_A_MONTH * 3600 * PRICES.alwaysReadyGigabyteSecond,
  logsAtCap: (facts.LOG_CAP_GIGABYTES_A_DAY * HOURS_A_MONTH * PRICES.logGigabyte) / 24,
};

function messagePrice() {
  return PRICES.execution + facts.OPERATIONS_A_MESSAGE * PRICES.busOperation;
}

function timeIn(calls: Call[]) {
  return calls.reduce((sum, { startedAt, endedAt }) => sum + endedAt - startedAt, 0);
}
