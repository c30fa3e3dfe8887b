import type { VNode } from "preact";
import { ticksFor, valuesOf, type Measurement, type Threshold } from "../../model/analysis.ts";
import { toneOf } from "../../model/state.ts";
import { Mark } from "../parts.tsx";

const SIZE = { width: 560, height: 190 };
const AREA = { left: 56, right: 552, top: 12, bottom: 164 };
const INSET = 14;

interface Props {
  name: string;
  measurements: Measurement[];
  thresholds: Threshold[];
}

export function Plot({ name, measurements, thresholds }: Props): VNode {
  const ticks = ticksFor([
    ...measurements.flatMap(valuesOf),
    ...thresholds.map(({ value }) => value),
  ]);
  const times = measurements.map(({ finishedAt }) => Date.parse(finishedAt));
  const y = scale(ticks, AREA.bottom, AREA.top);
  const x = scale(times, AREA.left + INSET, AREA.right - INSET);
  const points = measurements.map((each) => ({
    ...each,
    at: x(Date.parse(each.finishedAt)),
    levels: valuesOf(each).map(y),
  }));
  // The line follows the first series, and breaks where a measurement has no value.
  const line = points.map(({ at, levels: [level] }, index) => {
    if (level === undefined) return "";
    return `${points[index - 1]?.levels.length ? "L" : "M"}${at} ${level}`;
  });
  const clock = (time = 0): string => new Date(time).toLocaleTimeString();
  const label = [
    `${name}: ${measurements.length} measurements, the latest ${measurements.at(-1)?.value ?? "with no value"}`,
    ...thresholds.map((each) => each.label),
  ].join("; ");
  return (
    <svg class="plot" viewBox={`0 0 ${SIZE.width} ${SIZE.height}`} role="img" aria-label={label}>
      {ticks.map((tick) => (
        <g transform={`translate(0 ${y(tick)})`}>
          <line class="rule" x1={AREA.left} x2={AREA.right} />
          <text x={AREA.left - 8} y="4" text-anchor="end">
            {String(tick).length > 7 ? tick.toExponential(1) : tick}
          </text>
        </g>
      ))}
      <path class="series" d={line.join("")} />
      {thresholds.map(({ value, label: text }) => (
        <g class="threshold" transform={`translate(0 ${y(value)})`}>
          <line x1={AREA.left} x2={AREA.right} />
          <text x={AREA.left + 4} y={y(value) < AREA.top + 16 ? 14 : -6}>
            {text}
          </text>
        </g>
      ))}
      {points.flatMap(({ at, levels, phase, value = "no value" }) =>
        (levels.length > 0 ? levels : [AREA.bottom]).map((level) => (
          <g class="point">
            <title>{`${phase}: ${value}`}</title>
            <circle cx={at} cy={level} r="6" />
            <Mark tone={toneOf(phase)} x={at - 7} y={level - 7} />
          </g>
        )),
      )}
      <text x={AREA.left} y={SIZE.height - 4}>
        {clock(times[0])}
      </text>
      <text x={AREA.right} y={SIZE.height - 4} text-anchor="end">
        {times.length > 1 && clock(times.at(-1))}
      </text>
    </svg>
  );
}

function scale(values: number[], from: number, to: number): (value: number) => number {
  const least = Math.min(...values);
  const range = Math.max(...values) - least;
  return (value) => (range === 0 ? from : from + ((value - least) / range) * (to - from));
}
