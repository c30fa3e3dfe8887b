type Step = () => void | Promise<void>;

/** Undoes a start-up, complete or not, last step first. */
export class Teardown {
  readonly #steps: Step[] = [];
  #finished: Promise<void> | undefined;

  add(step: Step): void {
    this.#steps.push(step);
  }

  /** Runs every step, once, and then throws the first error if there was one. */
  run(): Promise<void> {
    return (this.#finished ??= this.#runSteps());
  }

  async #runSteps(): Promise<void> {
    const errors: unknown[] = [];
    for (const step of this.#steps.toReversed()) {
      try {
        await step();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
