#!/usr/bin/env -S node --
// Without the "--" above, Node 20 takes our --env-file for its own, and obeys NODE_OPTIONS in it.
import { CliError } from "./errors.ts";
import { Interrupted } from "./local-stack.ts";
import { createProgram } from "./program.ts";
import { holdRemarks, refusalLines } from "./refusal.ts";
import { openTerminal } from "./terminal.ts";

const terminal = openTerminal(process);
const held = holdRemarks(terminal);
try {
  await createProgram(held).parseAsync();
} catch (error) {
  if (!(error instanceof CliError)) throw error;
  for (const line of refusalLines(error)) terminal.note(line);
  process.exitCode = error instanceof Interrupted ? error.exitCode : 1;
} finally {
  held.release();
}
