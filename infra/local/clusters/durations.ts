import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";

/** How long things take at speed 1. `--speed` divides them. */
export const DURATIONS = {
  // Measured with real kubeadm and kubelets.
  init: 39 * SECOND,
  workerJoin: 3 * SECOND,
  /** The middle of 46 to 56 seconds. */
  controlPlaneJoin: 51 * SECOND,
  /** Until kubeadm refuses a cluster whose authority has the wrong hash. */
  wrongHash: 2 * SECOND,
  nodeUnknown: 43 * SECOND,

  /** kubeadm's own interval between tries at discovery. */
  retry: 5 * SECOND,

  // Estimates.
  helmJob: 15 * SECOND,
  /** Until an add-on's pod works on a Node. */
  addonStart: 10 * SECOND,
  podStop: 2 * SECOND,
};

export type Durations = typeof DURATIONS;

/** kubeadm's defaults. `--speed` leaves them alone, since it does not make Slipway's work faster. */
export const TIMEOUTS = {
  discovery: 5 * MINUTE,
  controlPlane: 4 * MINUTE,
  etcd: 2 * MINUTE,
};

export function durationsAt(speed: number): Durations {
  const scaled = Object.entries(DURATIONS).map(([name, duration]) => [name, duration / speed]);
  return Object.fromEntries(scaled) as Durations;
}
