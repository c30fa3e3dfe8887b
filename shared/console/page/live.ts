import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { nextDelay, OBJECT_PACE, type Pace } from "../model/pace.ts";
import { asApiError, type ApiError } from "./api.ts";

/** Asking again would get the same answer. */
const FINAL = [400, 401, 403];

interface Reading<T> {
  /** The latest data, which is kept while the server is unreachable. */
  data?: T | undefined;
  error?: ApiError | undefined;
  readAt?: Date | undefined;
}

export interface Live<T> extends Reading<T> {
  refresh: () => void;
}

/**
 * Keeps reading while the tab is visible, and starts afresh when `subject` changes. It polls, since
 * a watch holds a function open and has it read the table every second.
 */
export function useLive<T>(
  subject: string,
  read: (signal: AbortSignal) => Promise<T>,
  paceOf: (data: T) => Pace = () => OBJECT_PACE,
): Live<T> {
  const [reading, setReading] = useState<Reading<T> & { subject: string }>({ subject });
  const restart = useRef(() => {});

  useEffect(() => {
    let timer: number | undefined;
    let current = new AbortController();
    let latest: Reading<T> = {};
    let seen = "";
    let quietPolls = 0;

    const stop = (): void => {
      clearTimeout(timer);
      current.abort();
    };
    const poll = async (signal: AbortSignal): Promise<void> => {
      const outcome = await read(signal).then(
        (data): Reading<T> => ({ data, readAt: new Date() }),
        (thrown: unknown): Reading<T> => {
          const error = asApiError(thrown);
          return error.code === 404 || FINAL.includes(error.code)
            ? { error }
            : { ...latest, error };
        },
      );
      if (signal.aborted) return;
      latest = outcome;
      setReading({ ...outcome, subject });
      const { data, error } = outcome;
      if (error && FINAL.includes(error.code)) return;
      const snapshot = error?.message ?? JSON.stringify(data);
      quietPolls = snapshot === seen ? quietPolls + 1 : 0;
      seen = snapshot;
      // Polling an unreachable server costs nothing, however large the fleet.
      const pace = error?.code === 0 || data === undefined ? OBJECT_PACE : paceOf(data);
      timer = setTimeout(() => void poll(signal), nextDelay(pace, quietPolls));
    };
    const start = (): void => {
      stop();
      if (document.hidden) return;
      current = new AbortController();
      seen = "";
      void poll(current.signal);
    };

    restart.current = start;
    start();
    document.addEventListener("visibilitychange", start);
    return () => {
      stop();
      restart.current = () => {};
      document.removeEventListener("visibilitychange", start);
    };
  }, [subject]);

  useKeptFocus();
  return { ...(reading.subject === subject && reading), refresh: () => restart.current() };
}

/** A browser drops the focus when an update moves its element, or removes it. */
function useKeptFocus(): void {
  const before = document.activeElement;
  useLayoutEffect(() => {
    if (document.activeElement !== document.body || before === document.body) return;
    const successor = before?.isConnected ? before : document.querySelector("h1");
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  });
}
