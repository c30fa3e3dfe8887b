const MAX_STEPS = 1_000_000;

export class BudgetExceeded extends Error {
  override name = "TooMuchEffort";

  constructor() {
    super("takes too long to check; make the value or its schema smaller");
  }
}

/** Bounds the work on values, which grows with the size of a value times that of its schema. */
export class StepBudget {
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new BudgetExceeded();
  }

  /** Text is far cheaper to go through than a tree. */
  spendOnText(length: number): void {
    this.spend(length / 16);
  }
}
