import { millisecondsOf } from "../../../model/duration.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { OUR_RELEASE } from "./history.ts";
import { shortHash } from "./release-proxy.ts";
import type { ReleaseSpec } from "./schema.ts";

/** Where the Job's Secret is mounted. */
export const FILES = "/etc/slipway";

/** One run of Helm. */
export interface HelmCommand {
  action: "upgrade" | "uninstall";
  args: string[];
  /** Differs between two commands that could have different results. */
  fingerprint: string;
  /** No run takes longer, in milliseconds. */
  deadline: number;
}

type Flags = Record<string, string | number | boolean | undefined>;

/** Helm's timeout is for each step: the hooks before, the wait, the hooks after, and a rollback. */
const TIMED_STEPS = 4;
const START_UP = 300 * SECOND;

export function upgradeCommand(spec: ReleaseSpec): HelmCommand {
  const { repoURL, chartName, options = {}, tlsConfig } = spec;
  const { install = {}, upgrade = {} } = options;
  const isOci = repoURL.startsWith("oci://");
  const reuses = upgrade.reuseValues === true || upgrade.resetThenReuseValues === true;
  const flags = {
    install: true,
    values: `${FILES}/values.yaml`,
    labels: `${OUR_RELEASE}=true`,
    "history-max": upgrade.maxHistory ?? 10,
    // Given no values at all, Helm would otherwise keep those of the last revision.
    "reset-values": upgrade.resetValues === true || !reuses,
    "reuse-values": upgrade.reuseValues,
    "reset-then-reuse-values": upgrade.resetThenReuseValues,
    "create-namespace": install.createNamespace ?? true,
    version: spec.version,
    repo: isOci ? undefined : repoURL,
    "registry-config": spec.credentials && `${FILES}/registry.json`,
    "ca-file": tlsConfig?.caSecret && `${FILES}/ca.crt`,
    "insecure-skip-tls-verify": tlsConfig?.insecureSkipTLSVerify,
    "wait-for-jobs": options.waitForJobs,
    "dependency-update": options.dependencyUpdate,
    "skip-crds": options.skipCRDs,
    "render-subchart-notes": options.options,
    "disable-openapi-validation": options.disableOpenAPIValidation,
    atomic: options.atomic,
    "take-ownership": options.takeOwnership,
    force: upgrade.force,
    "recreate-pods": upgrade.recreate,
    "cleanup-on-fail": upgrade.cleanupOnFail,
  };
  const chart = isOci ? `${repoURL.replace(/\/+$/, "")}/${chartName}` : chartName;
  return command("upgrade", spec, flags, [spec.releaseName, chart]);
}

export function uninstallCommand(spec: ReleaseSpec): HelmCommand {
  const { keepHistory, description } = spec.options?.uninstall ?? {};
  const flags = { "keep-history": keepHistory, description };
  return command("uninstall", spec, flags, [spec.releaseName]);
}

/** Each flag is one word and the operands follow `--`, so no text of a user's can become a flag. */
function command(
  action: HelmCommand["action"],
  { namespace, values, options = {} }: ReleaseSpec,
  ownFlags: Flags,
  operands: string[],
): HelmCommand {
  const timeout = millisecondsOf(options.timeout ?? "10m");
  const flags: Flags = {
    ...ownFlags,
    namespace,
    timeout: `${Math.ceil(timeout / SECOND)}s`,
    wait: options.wait,
    "no-hooks": options.disableHooks,
  };
  const words = Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? `--${name}` : `--${name}=${value}`;
  });
  const args = [action, ...words, "--", ...operands];
  const deadline = TIMED_STEPS * timeout + START_UP;
  return { action, args, fingerprint: shortHash(args, values), deadline };
}
