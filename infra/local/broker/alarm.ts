/** setTimeout fires at once when it is given more than this. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** Calls back at a time, never before it. Returns the function that cancels it. */
export function alarmAt(time: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (): void => {
    const remaining = Math.min(Math.max(time - Date.now(), 1), LONGEST_TIMEOUT);
    // Timers use a different clock from Date, and can fire a millisecond before Date says so.
    timer = setTimeout(() => (Date.now() < time ? wait() : callback()), remaining);
  };
  wait();
  return () => clearTimeout(timer);
}
