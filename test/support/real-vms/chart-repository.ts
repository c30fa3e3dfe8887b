import { spawn } from "node:child_process";
import { join } from "node:path";
import { findProgram } from "../programs.ts";
import { type Cloud, GATEWAY } from "./cloud.ts";

/** Packages the chart in this folder, and serves it to the VMs for as long as the cloud lasts. */
export async function serveChart(cloud: Cloud, folder: string, image: string) {
  const helm = (...args: string[]) => cloud.run([findProgram("helm"), ...args], { HOME: folder });
  await helm("package", join(import.meta.dirname, "chart"), `--destination=${folder}`);
  await helm("repo", "index", folder);
  const server = [join(image, "bin/busybox"), "httpd", "-f", "-p", `${GATEWAY}:80`, "-h", folder];
  spawn(...cloud.asUser(server), { stdio: "ignore", env: { PATH: process.env["PATH"] } });
}
