/** The deployment creates these tables; the app never does. */
export const TABLE_NAMES = {
  /** A partition per object: its body, run, wake-up, notices and history. */
  objects: "SlipwayObjects",
  /** What spans objects: references, claims and throttle deadlines. */
  index: "SlipwayIndex",
} as const;
