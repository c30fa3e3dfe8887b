import {
  metrics,
  type Counter,
  type Histogram,
  type Meter,
  type MeterProvider,
} from "@opentelemetry/api";

const SECONDS = {
  unit: "s",
  advice: { explicitBucketBoundaries: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100] },
};

/** No attribute names an object, so the number of series does not grow with the fleet. */
export interface Instruments {
  phaseDuration: Histogram<{ kind: string; phase: string; outcome: string }>;
  queueDelay: Histogram<{ phase: string }>;
  runs: Counter<{ kind: string; trigger: string; outcome: string }>;
  armDuration: Histogram<{ method: string; status: string }>;
  tableDuration: Histogram<{ operation: string }>;
  throttled: Counter<{ subscription: string; by: "azure" | "slipway" }>;
  drift: Counter<{ kind: string; reason: string }>;
}

function create(meter: Meter): Instruments {
  const histogram = (name: string, description: string): Histogram =>
    meter.createHistogram(`slipway.${name}`, { description, ...SECONDS });
  const counter = (name: string, description: string): Counter =>
    meter.createCounter(`slipway.${name}`, { description });
  return {
    phaseDuration: histogram("phase.duration", "Time in one phase"),
    queueDelay: histogram("queue.delay", "From when a step was due until a function took it"),
    runs: counter("runs", "Runs that have ended"),
    armDuration: histogram("arm.request.duration", "Time in one request to ARM"),
    tableDuration: histogram("table.request.duration", "Time in one request to Table Storage"),
    throttled: counter("arm.throttled", "Requests that Azure throttled, or that were held back"),
    drift: counter("drift", "Drift that was found"),
  };
}

const created = new WeakMap<MeterProvider, Instruments>();

/** An instrument made before a provider is registered would stay silent, so none is made at import. */
export function instruments(): Instruments {
  const provider = metrics.getMeterProvider();
  const found = created.get(provider) ?? create(provider.getMeter("slipway"));
  created.set(provider, found);
  return found;
}
