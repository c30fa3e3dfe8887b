import { SECOND } from "../../shared/runtime/clock.ts";
import type { Call } from "../support/platform.ts";

/** `maxConcurrentCalls` in host.json. */
export const CALLS_PER_INSTANCE = 16;
const BILLED_STEP = 100;

/** Flex Consumption bills an instance's busy spell as at least a second, then in tenths. */
export function billedSeconds(duration: number) {
  return Math.max(SECOND, Math.ceil(duration / BILLED_STEP) * BILLED_STEP) / SECOND;
}

/** The instance seconds of these calls, if each goes to the first of its function's instances with room. */
export function instanceSeconds(calls: Call[]) {
  const spells: Spell[] = [];
  const open = new Map<string, Spell[]>();
  for (const { name, startedAt, endedAt } of calls.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const busy = (open.get(name) ?? []).filter((spell) => spell.endedAt >= startedAt);
    for (const spell of busy) spell.ends = spell.ends.filter((end) => end > startedAt);
    let spell = busy.find(({ ends }) => ends.length < CALLS_PER_INSTANCE);
    if (!spell) {
      spell = { startedAt, endedAt, ends: [] };
      busy.push(spell);
      spells.push(spell);
    }
    spell.ends.push(endedAt);
    spell.endedAt = Math.max(spell.endedAt, endedAt);
    open.set(name, busy);
  }
  return spells.reduce((sum, spell) => sum + billedSeconds(spell.endedAt - spell.startedAt), 0);
}

/** A time in which one instance always has a call running. */
interface Spell {
  startedAt: number;
  endedAt: number;
  /** Of the calls that it is running. */
  ends: number[];
}
