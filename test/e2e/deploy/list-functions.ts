// Prints what the bundle that it is given registers with the Functions host. It invokes nothing.
import { loadApp } from "../../../infra/local/host/functions-core.ts";

const functions = await loadApp(process.argv[2]!);
const triggers = functions.map(({ name, bindings }) => ({ ...Object.values(bindings)[0], name }));
process.stdout.write(`\n${JSON.stringify(triggers)}`, () => process.exit(0));
