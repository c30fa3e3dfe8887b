import type { VNode } from "preact";
import type { Pace } from "../model/pace.ts";
import type { Api } from "./api.ts";
import { useLive } from "./live.ts";
import { Notice } from "./parts.tsx";

const PACE: Pace = [60_000, 60_000];

/** A suspended Slipway answers reads, so every state on the page would otherwise look current. */
export function Suspension({ api }: { api: Api }): VNode | null {
  const { data } = useLive(
    "whoami",
    (signal) => api.get<{ suspended?: string }>("/whoami", signal),
    () => PACE,
  );
  if (!data?.suspended) return null;
  return <Notice tone="warn">Nothing is being reconciled: {data.suspended}.</Notice>;
}
