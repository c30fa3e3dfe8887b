import { isDeepStrictEqual } from "node:util";
import { isImported, withAnnotation } from "../../../model/annotations.ts";
import { parseGoYaml, YamlError } from "../../../model/json/go-yaml.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import { readSpec } from "../objects.ts";
import { upgradeCommand, type HelmCommand } from "./command.ts";
import type { Revision } from "./history.ts";
import type { RunHistory } from "./next-step.ts";
import { isReleaseOf, releaseNamesOf } from "./release-proxy.ts";
import { releaseSchema } from "./schema.ts";

// An imported HelmReleaseProxy keeps upstream's name, and its release keeps the name that upstream
// gave it. Helm runs again only once the chart's version or values differ, as upstream would have it.

/** The fingerprint of the command that would change nothing of what upstream installed, or "none". */
const INSTALLED_UPSTREAM = "addons.slipway.dev/installed-upstream";

/** What the proxy wants, as the successor of the imported release if it is the same release. */
export function succeeding(imported: StoredObject, proxy: Manifest, wanted: Manifest): Manifest {
  if (!isReleaseOf(proxy, imported)) return wanted;
  const spec = { ...(wanted["spec"] as object), releaseName: releaseNamesOf(imported).releaseName };
  const renamed = {
    ...wanted,
    metadata: { ...wanted.metadata, name: imported.metadata.name },
    spec,
  };
  const recorded = imported.metadata.annotations?.[INSTALLED_UPSTREAM];
  if (recorded) return renamed;
  const isSame = haveSameContent(imported, renamed);
  const { fingerprint } = upgradeCommand(readSpec(releaseSchema, renamed));
  return withAnnotation(renamed, INSTALLED_UPSTREAM, isSame ? fingerprint : "none");
}

/** The record that a run of Helm would have left, if upstream's run did what this command would. */
export function installedUpstream(
  release: Manifest,
  { fingerprint }: HelmCommand,
  latest: Revision | undefined,
): RunHistory["installed"] {
  const isSame =
    isImported(release) && release.metadata.annotations?.[INSTALLED_UPSTREAM] === fingerprint;
  return isSame && latest?.status === "deployed"
    ? { fingerprint, revision: latest.revision }
    : undefined;
}

export function haveSameContent(a: Manifest, b: Manifest): boolean {
  return isDeepStrictEqual(contentOf(a), contentOf(b));
}

function contentOf(release: Manifest): unknown[] {
  const [repository, version, values = ""] = ["repoURL", "version", "values"].map(
    (field) => textAt(release, `spec.${field}`) || undefined,
  );
  return [repository, version, parsedOrText(values)];
}

/** Two template engines can lay out the same values differently. */
function parsedOrText(values: string): unknown {
  try {
    return parseGoYaml(values) ?? {};
  } catch (error) {
    if (error instanceof YamlError) return values;
    throw error;
  }
}
