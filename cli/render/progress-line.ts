/** One line of progress: a phase or a machine, and how it stands. */
export interface Line {
  name: string;
  state: "done" | "queued" | "active" | "warning" | "error";
  detail: string;
}
