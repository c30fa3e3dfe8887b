/** In US dollars, as others quote Azure's price list. They differ by region. */
export const PRICES = {
  /** Service Bus Standard's base charge for a month, and the operations that it includes. */
  busBase: 9.81,
  busIncluded: 13e6,
  busOperation: 0.8 / 1e6,
  execution: 0.4 / 1e6,
  gigabyteSecond: 0.000026,
  alwaysReadyGigabyteSecond: 0.000004,
  tableOperation: 0.00036 / 10_000,
  logGigabyte: 2.3,
  /** For a month, evaluated every 15 minutes. */
  logAlert: 0.5,
  /** For a month, for each queue that it watches. */
  metricAlert: 0.1,
};

export const HOURS_A_MONTH = 730;
export const INSTANCE_GIGABYTES = 2;
/** A send, a receipt and a settlement. */
export const OPERATIONS_A_MESSAGE = 3;
/** In infra/modules/alerts.bicep. */
export const LOG_ALERTS = 4;
/** The default of SLIPWAY_LOG_CAP_GB. */
export const LOG_CAP_GIGABYTES_A_DAY = 2;
/** For each function that is kept warm. */
export const WARM_UPS_AN_HOUR = 180;

/** A month's ticks and metrics for so many idle networks, as docs/telemetry.md works them out. */
export const IDLE_LOG_GIGABYTES = { 1: 0.1, 100: 0.29, 10_000: 5.3 };
/** An idle network calls this many functions, and each reports its own metrics. */
export const FUNCTIONS_OF_A_NETWORK = 2;

export type Size = keyof typeof IDLE_LOG_GIGABYTES;
export const SIZES: Size[] = [1, 100, 10_000];
