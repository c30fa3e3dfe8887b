import type { Timing } from "../types/resource-type.ts";

/** Medians of recordings of Azure, unless marked. A `retryAfter` of zero means that none is sent. */
export const DURATIONS = {
  createVm: { seconds: 38, retryAfter: 10, polls: [35] },
  updateVm: { seconds: 10, retryAfter: 0 },
  deleteVm: { seconds: 30, retryAfter: 10, polls: [30] },
  writeExtension: { seconds: 10, retryAfter: 0 },
  deleteExtension: { seconds: 15, retryAfter: 0 },
  writeDisk: { seconds: 0.2, retryAfter: 2 },
  deleteDisk: { seconds: 0.2, retryAfter: 0 },
  /** One sample. */
  updateNicOfRunningVm: { seconds: 72, retryAfter: 0 },
  /** Assumed. */
  changePower: { seconds: 10, retryAfter: 0 },
  /** The notice that Azure documents for a spot VM. */
  evictVm: { seconds: 30, retryAfter: 0 },
} satisfies Record<string, Timing>;

/** One new principal was refused after 5 seconds and accepted after 42. */
export const PRINCIPAL_REPLICATION_SECONDS = 30;

/** As users report it. */
export const NIC_RESERVATION_SECONDS = 180;
