import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { nextDelay, OBJECT_PACE, type Pace } from "../model/pace.ts";
import { asApiError, type ApiError } from "./api.ts";

/** Asking again would get the same answer. */
const FINAL = [400, 401, 403];

interface Reading<T> {
  /** The latest that was read, which stays while the server is away. */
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
    let quietLooks = 0;

    const stop = (): void => {
      clearTimeout(timer);
      current.abort();
    };
    const look = async (signal: AbortSignal): Promise<void> => {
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
      const news = error?.message ?? JSON.stringify(data);
      quietLooks = news === seen ? quietLooks + 1 : 0;
      seen = news;
      // Asking a server that is away costs nothing, however large the fleet.
      const pace = error?.code === 0 || data === undefined ? OBJECT_PACE : paceOf(data);
      timer = setTimeout(() => void look(signal), nextDelay(pace, quietLooks));
    };
    const start = (): void => {
      stop();
      if (document.hidden) return;
      current = new AbortController();
      seen = "";
      void look(current.signal);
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
    const heir = before?.isConnected ? before : document.querySelector("h1");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  });
}
