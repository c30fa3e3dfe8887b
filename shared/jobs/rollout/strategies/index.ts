import { selected } from "../implementations.ts";
import type { Step } from "../release/step-schema.ts";
import { canary } from "./canary/strategy.ts";
import type { Gate, Strategy, StrategyType } from "./strategy.ts";

export const STRATEGIES: StrategyType[] = [canary];

type Spec = { strategy: Record<string, unknown> };

export function strategyOf({ strategy }: Spec): Strategy {
  const [type, config] = selected(STRATEGIES, strategy);
  return type.configure(config);
}

export function stepsOf(spec: Spec): Step[] {
  return strategyOf(spec).steps;
}

export function isRouted(spec: Spec): boolean {
  return strategyOf(spec).routers.length > 0;
}

export function gatesOf(spec: Spec): Gate[] {
  const strategy = strategyOf(spec);
  const stepGates = strategy.steps.map((_, index) => strategy.stepGate(index));
  return [strategy.backgroundGate, ...stepGates].filter((gate) => gate !== undefined);
}
