// Hosts an unpacked zip on the local stack until its input ends. Workers run on this same Node.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startStack } from "../../../infra/local/stack.ts";

const [folder = "", dataDir = ""] = process.argv.slice(2);
const { main } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const app = { main: join(folder, main), hostJson: join(folder, "host.json") };
const stack = await startStack({ port: 0, dataDir, arm: "simulator", speed: 20, workers: 1, app });
console.log(process.version);
await text(process.stdin);
await stack.stop();
