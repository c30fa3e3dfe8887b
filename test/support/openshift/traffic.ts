import { Agent, get } from "node:http";
import type { Router } from "./router.ts";

const PER_SECOND = 50;

export interface Answer {
  /** 0 if there was no response. */
  status: number;
  /** Absent unless a pod answered. */
  version?: string;
  /** The router's, when the request was sent. */
  canaryWeight?: number;
}

/** Steady requests to one Route. None waits for another, so a pod that hangs slows nothing down. */
export class Traffic {
  /** In the order in which the requests were sent. */
  private readonly sent: Promise<Answer>[] = [];
  private readonly agent = new Agent({ keepAlive: true, timeout: 20_000 });
  private readonly timer;

  constructor(
    private readonly router: Router,
    private readonly route: string,
  ) {
    const started = performance.now();
    // By the clock, because a busy machine skips ticks, and the analysis needs its requests.
    this.timer = setInterval(() => {
      const due = ((performance.now() - started) / 1000) * PER_SECOND;
      while (this.count < due) this.sent.push(this.send());
    }, 1000 / PER_SECOND);
  }

  /** How many requests have been sent. */
  get count() {
    return this.sent.length;
  }

  /** To those sent so far, but for the first `skipped`. */
  answers(skipped = 0) {
    return Promise.all(this.sent.slice(skipped));
  }

  stop() {
    clearInterval(this.timer);
    this.agent.destroy();
  }

  private send() {
    const canaryWeight = this.router.canaryWeight(this.route);
    return new Promise<Answer>((resolve) => {
      get(this.router.urlOf(this.route), { agent: this.agent }, (reply) => {
        const version = reply.headers["version"]?.toString();
        resolve({ status: reply.resume().statusCode ?? 0, version, canaryWeight });
      }).on("error", () => resolve({ status: 0, canaryWeight }));
    });
  }
}

export function failures(answers: Answer[]) {
  return answers.filter(({ status }) => status !== 200);
}

/** In percent. */
export function shareOf(version: string, answers: Answer[]) {
  return (100 * answers.filter((each) => each.version === version).length) / answers.length;
}

export function atWeight(weight: number, answers: Answer[]) {
  return answers.filter(({ canaryWeight }) => canaryWeight === weight);
}
