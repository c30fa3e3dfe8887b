import { LRUCache } from "lru-cache";
import type { Clock } from "../../runtime/clock.ts";

const MAX_ANSWERS = 200;

/** Answers that many objects need and that seldom change, such as a region's VM sizes. */
export class LookupCache {
  private readonly answers = new LRUCache<string, { answer: Promise<unknown>; until: number }>({
    max: MAX_ANSWERS,
  });

  constructor(private readonly clock: Clock) {}

  /** Those who ask at once share one `load`. A failure is not kept: the next to ask loads again. */
  async get<T>(key: string, freshFor: number, load: () => Promise<T>): Promise<T> {
    const known = this.answers.get(key);
    if (known && this.clock.now() < known.until) {
      // The load belongs to another phase, whose timeout must not end this one.
      return (known.answer as Promise<T>).catch(load);
    }
    const answer = load();
    this.answers.set(key, { answer, until: this.clock.now() + freshFor });
    try {
      return await answer;
    } catch (error) {
      this.answers.delete(key);
      throw error;
    }
  }
}
