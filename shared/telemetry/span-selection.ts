import type { Context } from "@opentelemetry/api";
import type { ReadableSpan, Span, SpanProcessor } from "@opentelemetry/sdk-trace-base";
import { HEARTBEAT, SUMMARY, watchIn, type RunWatch } from "../runtime/tracing.ts";

export interface Selection {
  /** Whether routine runs are left out. */
  onlyNotable: boolean;
  /** Whether an alert there waits for the timer's span. */
  wantsHeartbeat: boolean;
}

/** Passes on the spans that one destination is to get. */
export class SpanSelection implements SpanProcessor {
  private readonly next: SpanProcessor;
  private readonly selection: Selection;
  private readonly watches = new WeakMap<ReadableSpan, RunWatch>();
  /** A step's spans wait here until it proves notable, and are otherwise collected with it. */
  private readonly held = new WeakMap<RunWatch, ReadableSpan[]>();

  constructor(next: SpanProcessor, selection: Selection) {
    this.next = next;
    this.selection = selection;
  }

  onStart(span: Span, parent: Context): void {
    const watch = this.selection.onlyNotable ? watchIn(parent) : undefined;
    if (watch) this.watches.set(span, watch);
    this.next.onStart(span, parent);
  }

  onEnd(span: ReadableSpan): void {
    if (span.attributes[HEARTBEAT] && !this.selection.wantsHeartbeat) return;
    // A destination that gets every span has the original already.
    if (span.attributes[SUMMARY] && !this.selection.onlyNotable) return;
    const watch = this.watches.get(span);
    if (!watch) return this.next.onEnd(span);
    const held = this.held.get(watch) ?? [];
    this.held.set(watch, held);
    held.push(span);
    if (watch.isNotable()) for (const each of held.splice(0)) this.next.onEnd(each);
  }

  forceFlush(): Promise<void> {
    return this.next.forceFlush();
  }

  shutdown(): Promise<void> {
    return this.next.shutdown();
  }
}
