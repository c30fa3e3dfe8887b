import { z } from "zod";
import { FIRST_RELEASE, revisionOf } from "../../azure/reconcile/ledger/revisions.ts";
import { entriesOf, entryOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import { parseObject } from "../../model/json/parse-object.ts";
import { subnetId } from "./plan/input.ts";
import { ATTACHMENT_FIELDS, externalId } from "./resource-ids.ts";
import type { DefaultedSpec, DefaultedSubnet } from "./schema.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const attachment = z.object({ id: z.string().nullish() }).nullish();
const appliedSubnet = z.object({
  name: z.string().nullish(),
  securityGroup: attachment,
  routeTable: attachment,
  natGateway: attachment,
});
const applied = z.object({
  spec: z.object({ networkSpec: z.object({ subnets: z.array(appliedSubnet) }) }),
});

/**
 * The first release replaced an id that the user gave with that of the resource it made. For the
 * subnets that it built, this recovers the user's ids from the manifest that was last applied.
 */
export function withAppliedIds(
  spec: DefaultedSpec,
  annotations: Record<string, string> | undefined,
  ledger: Ledger,
): DefaultedSpec {
  if (!entriesOf(ledger).some((entry) => revisionOf(entry) === FIRST_RELEASE)) return spec;
  const given = appliedSubnets(annotations?.[LAST_APPLIED]);
  const byName = new Map(given.map((subnet) => [subnet.name?.toLowerCase(), subnet]));

  const subnets = spec.networkSpec.subnets.map((subnet, index) => {
    const entry = entryOf(ledger, subnetId({ spec }, subnet.name));
    if (!entry || revisionOf(entry) !== FIRST_RELEASE) return subnet;
    const unnamed = given[index]?.name ? undefined : given[index];
    const source = byName.get(subnet.name.toLowerCase()) ?? unnamed;
    return source ? withIdsOf(spec, subnet, source) : subnet;
  });
  return { ...spec, networkSpec: { ...spec.networkSpec, subnets } };
}

function withIdsOf(
  spec: DefaultedSpec,
  subnet: DefaultedSubnet,
  source: z.infer<typeof appliedSubnet>,
): DefaultedSubnet {
  const recovered = ATTACHMENT_FIELDS.flatMap((field) => {
    const stored = subnet[field];
    if (!stored || externalId(spec, field, stored)) return [];
    const id = externalId(spec, field, { name: stored.name, id: source[field]?.id ?? undefined });
    return id ? [[field, { ...stored, id }] as const] : [];
  });
  return { ...subnet, ...Object.fromEntries(recovered) };
}

/** Anyone can write the annotation, and without a valid one there is nothing to recover. */
function appliedSubnets(text?: string): z.infer<typeof appliedSubnet>[] {
  return applied.safeParse(parseObject(text)).data?.spec.networkSpec.subnets ?? [];
}
