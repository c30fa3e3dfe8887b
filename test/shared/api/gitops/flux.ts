import { isDeepStrictEqual } from "node:util";
import { pathOf } from "../../../support/api-client.ts";
import type { World } from "../../../support/world.ts";
import { APPLY, request } from "./requests.ts";

const MANAGER = "kustomize-controller";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** The requests that Flux's kustomize-controller makes of a target cluster, by its source. */
export class Flux {
  constructor(
    private readonly world: World,
    private readonly spec: { force?: boolean } = {},
  ) {}

  /** Resolves with what Flux would log for the object, and rejects with what it would report. */
  async reconcile(manifest): Promise<string> {
    const live = await this.world.api.get(manifest);
    const tried = await this.apply(manifest, "&dryRun=All");
    if (tried.code >= 300) {
      const { message } = tried.body;
      const isImmutable =
        [409, 422].includes(tried.code) || /is\simmutable|immutable\sfield/.test(message);
      if (!(this.spec.force && live && isImmutable)) throw new Error(message);
      await this.prune(manifest);
      await this.world.until(async () => !(await this.world.api.get(manifest)));
      return this.reconcile(manifest);
    }
    const tookOver = live && (await this.takeOver(live));
    if (live && !tookOver && isDeepStrictEqual(compared(live), compared(tried.body)))
      return "unchanged";
    succeed(await this.apply(manifest));
    return tried.body.metadata.resourceVersion ? "configured" : "created";
  }

  async prune(manifest) {
    const options = { kind: "DeleteOptions", apiVersion: "v1", propagationPolicy: "Background" };
    succeed(await request(this.world, "DELETE", pathOf(manifest), options));
  }

  private apply(manifest, query = "") {
    const path = `${pathOf(manifest)}?fieldManager=${MANAGER}&force=true${query}`;
    return request(this.world, "PATCH", path, manifest, APPLY);
  }

  /** Flux drops kubectl's record, and makes its own what was written before it came. */
  private async takeOver(live) {
    const { annotations = {}, managedFields = [] } = live.metadata;
    const isEarlier = ({ manager }) => /^(kubectl|before-first-apply)/.test(manager);
    const patch: object[] = [];
    if (LAST_APPLIED in annotations) {
      patch.push({
        op: "remove",
        path: `/metadata/annotations/${LAST_APPLIED.replace("/", "~1")}`,
      });
    }
    if (managedFields.some(isEarlier)) {
      const isTaken = (entry) => isEarlier(entry) || entry.manager === MANAGER;
      const taken = managedFields.filter(isTaken);
      const fieldsV1 = taken.map((entry) => entry.fieldsV1).reduce(union);
      const own = { ...taken[0], manager: MANAGER, operation: "Apply", fieldsV1 };
      const value = [...managedFields.filter((entry) => !isTaken(entry)), own];
      patch.push({ op: "replace", path: "/metadata/managedFields", value });
    }
    if (patch.length === 0) return false;
    const path = `${pathOf(live)}?fieldManager=${MANAGER}`;
    succeed(await request(this.world, "PATCH", path, patch, "application/json-patch+json"));
    return true;
  }
}

/** What Flux looks at for drift. */
function compared({ metadata: { labels, annotations }, ...content }) {
  return { ...content, labels, annotations, status: undefined };
}

function union(a = {}, b = {}) {
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, union(a[key], b[key])]));
}

function succeed({ code, body }) {
  if (code >= 300) throw new Error(body.message);
}
