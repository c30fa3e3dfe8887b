import { nameOf, sameId } from "../../../azure/client/resource-id.ts";
import { nameProblem, sameName } from "../../../azure/network/names.ts";
import { idIn } from "../../../azure/reconcile/plan.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import { subnet } from "../../../azure/types/subnet.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import type { Findings } from "../../../model/kind.ts";
import type { Problem } from "../../../model/problem.ts";
import { clusterGroupId, subnetId, vnetId } from "../plan/input.ts";
import {
  ATTACHMENT_FIELDS,
  ATTACHMENTS,
  externalId,
  type Identified,
  parseId,
  defaultId,
} from "../resource-ids.ts";
import type { DefaultedSpec } from "../schema.ts";
import { fieldOf, loadBalancersOf, type Located, subnetsOf, VNET } from "./located.ts";

interface Part extends Located<Identified> {
  type: ResourceType;
  /** The id that its name and the spec's resource groups lead to. */
  expected: string;
  /** Its id can name a resource in any resource group. */
  isAttachment?: boolean;
}

/**
 * An id that disagrees with the fields beside it is refused in a new part. A stored part must stay
 * editable, so there a warning says which of the two counts.
 */
export function idFindings(spec: DefaultedSpec, previous: DefaultedSpec | undefined): Findings {
  const before = previous ? partsOf(previous) : [];
  const storedParts = new Set(before.map(({ expected }) => expected.toLowerCase()));
  const storedIds = new Set(before.map(({ value }) => value.id));
  const problems: Problem[] = [];
  const warnings = [...ignoredGatewayFields(spec)];
  for (const part of partsOf(spec)) {
    const { value, type, expected, isAttachment } = part;
    if (!value.id || sameId(value.id, expected)) continue;
    const path = [...part.path, "id"];
    const mismatch = isAttachment ? attachmentMismatch(spec, part) : locationMismatch(part);
    if (!mismatch) continue;
    // Any text in a subnet's id says that it needs no NAT gateway, as in CAPZ.
    const isHarmless = !isAttachment && !parseId(value.id, type);
    const isStored = storedParts.has(expected.toLowerCase()) || storedIds.has(value.id);
    if (!isStored && !isHarmless) {
      problems.push({ path, message: `${mismatch.message}; correct the id, or remove it` });
    } else {
      warnings.push({
        path,
        message: `${mismatch.message}, so the ${mismatch.ignored} is ignored`,
      });
    }
  }
  return { problems, warnings };
}

interface IdMismatch {
  message: string;
  ignored: "id" | "name";
}

function locationMismatch({ value, type, expected }: Part): IdMismatch {
  const message = parseId(value.id, type)
    ? `names another ${type.label} than the spec's other fields, which give ${expected}`
    : sameName(nameOf(value.id ?? ""), value.name)
      ? "is not an ARM id"
      : `does not end in "${value.name}"`;
  return { message, ignored: "id" };
}

function attachmentMismatch(spec: DefaultedSpec, { value, type }: Part): IdMismatch | undefined {
  const parsed = parseId(value.id, type);
  if (!parsed || nameProblem("resource group", parsed.resourceGroup)) {
    const form = `/subscriptions/…/resourceGroups/…/providers/${type.name}/NAME`;
    return { message: `is not the ARM id of a ${type.label} (${form})`, ignored: "id" };
  }
  if (!sameName(parsed.subscription, spec.subscriptionID)) {
    const message = `is in another subscription, from which Azure cannot attach a ${type.label}`;
    return { message, ignored: "id" };
  }
  if (sameName(parsed.name, value.name)) return undefined;
  return { message: `names "${parsed.name}", but name is "${value.name}"`, ignored: "name" };
}

function* ignoredGatewayFields(spec: DefaultedSpec): Iterable<Problem> {
  const message = "is ignored: the gateway that id names is used as it is";
  for (const { value, path } of fieldOf(subnetsOf(spec), "natGateway")) {
    if (!externalId(spec, "natGateway", value)) continue;
    const { name, ip, zones } = value;
    if (ip.name !== `pip-${name}` || ip.dnsName || ip.ipTags?.length) {
      yield { path: [...path, "ip"], message };
    }
    if (zones?.length) yield { path: [...path, "zones"], message };
  }
}

function partsOf(spec: DefaultedSpec): Part[] {
  const subnets = subnetsOf(spec);
  return [
    { value: spec.networkSpec.vnet, path: VNET, type: virtualNetwork, expected: vnetId({ spec }) },
    ...subnets.map((part) => ({
      ...part,
      type: subnet,
      expected: subnetId({ spec }, part.value.name),
    })),
    ...ATTACHMENT_FIELDS.flatMap((field) =>
      fieldOf(subnets, field).map((part) => ({
        ...part,
        type: ATTACHMENTS[field].type,
        expected: defaultId(spec, field, part.value.name),
        isAttachment: true,
      })),
    ),
    ...loadBalancersOf(spec).map((part) => ({
      ...part,
      type: loadBalancer,
      expected: idIn(clusterGroupId({ spec }), loadBalancer, part.value.name),
    })),
  ];
}
