// The stack in a process of its own, for tests to send signals to.
import { startFixtureStack } from "./fixture-stack.ts";

const stack = await startFixtureStack(process.argv[2]!);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void stack.stop());
console.log(JSON.stringify({ endpoints: stack.endpoints, workers: stack.workerPids() }));
