import { execFileSync } from "node:child_process";

/** Tests of the local stack and the CLI run the bundles, which must match the source. */
export default function build() {
  execFileSync(process.execPath, ["--import", "tsx", "scripts/build.ts"], { stdio: "inherit" });
}
