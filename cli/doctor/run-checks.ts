import { failed, ok, type Check, type Focus } from "../../shared/model/doctor-check.ts";
import { readKubeconfig, type Connection } from "../client/kubeconfig.ts";
import { ApiError, httpsTransport, type Transport } from "../client/transport.ts";
import { CliError } from "../errors.ts";

/** Longer than the server gives its checks. */
const TIMEOUT = 120_000;

/** Stops at the first failure that makes the server unreachable, since later checks need it. */
export async function runChecks(kubeconfig: string, focus: Focus): Promise<Check[]> {
  let connection: Connection;
  try {
    connection = await readKubeconfig(kubeconfig);
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    const fix = 'Use the one that "slipway serve" writes, or make one as docs/deploy.md shows.';
    return [failed("kubeconfig", error.message, fix)];
  }
  const checks = await checkServer(httpsTransport(connection), connection.server, focus);
  return [ok("kubeconfig", kubeconfig), ...checks];
}

async function checkServer(send: Transport, server: string, focus: Focus): Promise<Check[]> {
  const reached = ok("API", `${server} answers, and its certificate is trusted`);
  let caller: { name: string; roles: string[] };
  try {
    caller = (await send("GET", "/whoami")).body as typeof caller;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    if (error instanceof ApiError && error.code === 401) {
      const fix =
        "Get a new token. If that is refused too, check SLIPWAY_ENTRA_AUDIENCE and the tenant.";
      return [reached, failed("token", error.message, fix)];
    }
    return [failed("API", error.message, apiFix(error))];
  }

  const roles = caller.roles.join(", ") || "none";
  const signedIn = [reached, ok("token", `accepted as ${caller.name}; roles: ${roles}`)];
  try {
    const { body } = await send("POST", "/doctor", focus, { timeout: TIMEOUT });
    return [...signedIn, ...(body as { checks: Check[] }).checks];
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    const isForbidden = error instanceof ApiError && error.code === 403;
    const fix = isForbidden ? "Have an admin of all namespaces run this." : apiFix(error);
    return [...signedIn, failed("server checks", error.message, fix)];
  }
}

function apiFix(error: CliError): string {
  if (!(error instanceof ApiError)) {
    return "Check the kubeconfig's server and certificate authority, and that the app is running.";
  }
  return error.code >= 500
    ? "Read the app's log: a wrong setting stops it from starting, and is named there."
    : "See that the kubeconfig names a Slipway, of the same release as this command.";
}
