import type { ComponentChildren, VNode } from "preact";
import { toneOf, type Tone } from "../model/state.ts";
import { age } from "../model/time.ts";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const SHAPES: Record<Tone, string> = {
  good: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  bad: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM6 6l4 4M10 6l-4 4",
  warn: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  busy: "M14 8a6 6 0 1 1-2-4.5M12.5 1v3h-3",
  held: `${RING}M6.5 5.75v4.5M9.5 5.75v4.5`,
  idle: `${RING}M5.5 8h5`,
};

/** A tone's shape, so that colour is never the only signal. It may sit inside another SVG. */
export function Mark({ tone, x, y }: { tone: Tone; x?: number; y?: number }): VNode {
  return (
    <svg
      class={`mark ${tone}`}
      x={x}
      y={y}
      width="14"
      height="14"
      viewBox="0 0 16 16"
      aria-hidden="true"
    >
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): VNode {
  return (
    <span class={`badge ${tone}`}>
      <Mark tone={tone} />
      {word}
    </span>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role="alert">
      <Mark tone={tone} />
      <div>{children}</div>
    </div>
  );
}

interface PanelProps {
  title: string;
  /** Goes beside the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, aside, children }: PanelProps): VNode {
  return (
    <section class="panel">
      <div class="panel-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Scrolls when its content does not fit, by keyboard too. */
export function Scroller({ label, children }: Omit<GridProps, "columns">): VNode {
  return (
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

interface GridProps {
  label: string;
  columns: string[];
  children: ComponentChildren;
}

export function Grid({ label, columns, children }: GridProps): VNode {
  return (
    <Scroller label={label}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroller>
  );
}

export function Age({ since, now }: { since: string | undefined; now: number }): VNode {
  return (
    <time class="muted" dateTime={since} title={since}>
      {since && age(since, now)}
    </time>
  );
}

/** Facts with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
