// What the host and a worker say to each other over their IPC channel.

export interface HttpCall {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: Uint8Array;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[]>;
  body: Uint8Array;
}

export interface TimerFunction {
  name: string;
  schedule: string;
  runOnStartup: boolean;
}

/** The app's functions, other than those for HTTP. */
export interface Triggers {
  timers: TimerFunction[];
  queues: { name: string; queue: string }[];
}

export type Task = { type: "http"; call: HttpCall } | { type: "timer"; name: string };

export interface WorkerCommand {
  type: "task";
  id: number;
  task: Task;
}

export type WorkerReport =
  | { type: "ready"; triggers: Triggers }
  | { type: "done"; id: number; reply: HttpReply | undefined };
