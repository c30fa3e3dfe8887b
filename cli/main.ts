#!/usr/bin/env -S node --
// Without the "--" above, Node 20 takes our --env-file for its own, and obeys NODE_OPTIONS in it.
import { CliError, ListedError } from "./errors.ts";
import { Interrupted } from "./local-stack.ts";
import { createProgram } from "./program.ts";
import { openTerminal } from "./terminal.ts";

const terminal = openTerminal(process);
try {
  await createProgram(terminal).parseAsync();
} catch (error) {
  if (!(error instanceof CliError)) throw error;
  if (error instanceof ListedError) for (const line of error.lines) terminal.note(line);
  terminal.note(`error: ${error.message}`);
  process.exitCode = error instanceof Interrupted ? error.exitCode : 1;
}
