export interface StackOptions {
  /** The API's port. 0 picks a free one. */
  port: number;
  dataDir: string;
  arm: "simulator" | "azure";
  /** Divides the simulator's durations, and Slipway's own waits to match. */
  speed: number;
  workers: number;
  /** App settings that replace the stack's timings. */
  settings?: Record<string, string>;
  /** Receives each line that goes to the log file. */
  log?: (line: string) => void;
}

/** What endpoints.json holds. There is no `arm` or `armToken` when Azure is real. */
export interface Endpoints {
  api: string;
  token: string;
  ca: string;
  arm?: string;
  armToken?: string;
  serviceBus: string;
}

export interface Stack {
  endpoints: Endpoints;
  kubeconfigPath: string;
  logPath: string;
  workerPids(): number[];
  /** Resolves if a part dies for good. The caller should then stop the stack. */
  failed: Promise<Error>;
  stop(): Promise<void>;
}
