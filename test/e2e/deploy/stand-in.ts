// Plays az, azd and kubelogin for scripts/try-on-azure. The "deployment" is a local stack.
import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { send } from "../../support/send.ts";

const { STACK = "", FAIL, ENDPOINTS = "" } = process.env;
const words = process.argv.slice(2);
const line = words.join(" ");
const option = (name: string) => words[words.indexOf(name) + 1]!;
appendFileSync("calls", `${line}\n`);

if (FAIL && line.startsWith(FAIL)) process.exit(1);
if (line.startsWith("azd env new")) {
  mkdirSync(join(".azure", words[3]!), { recursive: true });
  writeFileSync(".azure/config.json", JSON.stringify({ defaultEnvironment: words[3] }));
} else if (line.startsWith("azd up")) {
  copyFileSync(join(STACK, "kubeconfig"), join(".azure", option("--environment"), "kubeconfig"));
} else if (line.startsWith("azd env get-value")) {
  console.log("00000000-0000-4000-8000-000000000002");
} else if (line.startsWith("az role definition list")) {
  console.log("the-role");
} else if (line.startsWith("az group exists")) {
  const { arm, armToken, ca } = JSON.parse(ENDPOINTS);
  const headers = { authorization: `Bearer ${armToken}` };
  const response = await send(new Request(`${arm}/_simulator/resources`, { headers }), ca);
  const resources = JSON.parse(await response.text());
  console.log(resources.some(({ name }) => name === option("--name")));
}
