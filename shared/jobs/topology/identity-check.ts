import { identityKind, type IdentitySpec } from "../../azure/identity/kind.ts";
import { failed, warning, type Check } from "../../model/doctor-check.ts";
import { LAST_RENDERED } from "../../model/annotations.ts";
import { describeKey, keyOf, type Stored } from "../../model/object.ts";
import type { Store } from "../../store/store.ts";
import { CLUSTER_NAME, TOPOLOGY_OWNED } from "../../model/cluster-api/labels.ts";

type Identity = Stored<{ spec: IdentitySpec }>;

const FIX = `Delete it, and review what used it. To keep it, remove its ownerReferences, the label ${TOPOLOGY_OWNED} and the annotation ${LAST_RENDERED}.`;

/** The first release let a class make an identity, with no check of its author's rights. */
export async function checkIdentitiesFromClasses(store: Store): Promise<Check[]> {
  const { group, kind } = identityKind;
  const checks: Check[] = [];
  for await (const page of store.objects.pages({ group, kind, limit: 200 })) {
    checks.push(...(page as Identity[]).filter(isFromClass).map(checkIdentity));
  }
  return checks;
}

function isFromClass({ metadata: { labels = {}, annotations = {} } }: Identity): boolean {
  return TOPOLOGY_OWNED in labels || LAST_RENDERED in annotations;
}

function checkIdentity(identity: Identity): Check {
  const name = describeKey(keyOf(identity));
  const cluster = identity.metadata.labels?.[CLUSTER_NAME];
  const origin = `was made from the class of ${cluster ? `Cluster ${cluster}` : "a Cluster"}`;
  const privilege = identityKind.privilege?.(identity);
  return privilege
    ? failed(name, `${origin}, but ${privilege} takes an admin of all namespaces`, FIX)
    : warning(name, `${origin}, whose author may have no right to its Secret`, FIX);
}
