import { prometheus } from "./prometheus/provider.ts";
import type { MetricProvider } from "./provider.ts";

export const METRIC_PROVIDERS: MetricProvider[] = [prometheus];
