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

export type Task = { type: "http"; call: HttpCall } | { type: "timer"; name: string };

export interface WorkerCommand {
  type: "task";
  id: number;
  task: Task;
}

export type WorkerReport =
  | { type: "ready"; timers: TimerFunction[] }
  | { type: "done"; id: number; reply: HttpReply | undefined };
