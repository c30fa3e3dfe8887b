import type { ArmBody } from "../../../azure/client/arm.ts";
import { nameOf, sameId } from "../../../azure/client/resource-id.ts";
import { textAt } from "../../../azure/reconcile/diff/body.ts";
import type { CorrectedPart } from "../../../azure/network/corrections.ts";
import { entryOf } from "../../../azure/reconcile/ledger/ledger.ts";
import { partName } from "../../../azure/reconcile/diff/parts.ts";
import { listedIn } from "../../../model/annotations.ts";
import { OMIT_DEFAULTS } from "../annotations.ts";
import { defaultAttachmentTest } from "../defaults/attachments.ts";
import { ATTACHMENTS, externalIdFinder, defaultId, type AttachmentField } from "../resource-ids.ts";
import type { DefaultedSubnet } from "../schema.ts";
import { subnetId, vnetId, type PlanInput } from "./input.ts";

/** The security group, route table or NAT gateway that a subnet is to have. */
export interface Attachment {
  id: string;
  /** The spec gives its id, so it must already exist, and Slipway does not create it. */
  isExternal: boolean;
  isDefault: boolean;
}

/** Chooses each subnet's attachment of one type, unless it is omitted or awaits a correction. */
export function attachmentChooser(
  input: PlanInput,
  field: AttachmentField,
): (subnet: DefaultedSubnet) => Attachment | undefined {
  const { spec, gate } = input;
  const { type, property } = ATTACHMENTS[field];
  const externalIdOf = externalIdFinder(spec, field);
  const hasDefault = defaultAttachmentTest(input.name, spec, field);
  const omitted = new Set(listedIn(input.annotations[OMIT_DEFAULTS]?.toLowerCase()));
  const isForeign = (id: string): boolean => entryOf(gate.ledger, id)?.standing === "foreign";
  const isInForeignVnet = field !== "natGateway" && isForeign(vnetId(input));

  return (subnet) => {
    const declared = subnet[field];
    if (!declared) return undefined;
    const defaultResourceId = defaultId(spec, field, declared.name);
    const external = externalIdOf(declared);
    // The control plane's default is the nodes' route table, wherever that is.
    const followsNodes = field === "routeTable" && subnet.role === "control-plane";
    const isDefault = (!external || followsNodes) && hasDefault(subnet);
    const isOmitted = [field, `${subnet.name}/${field}`].some((item) =>
      omitted.has(item.toLowerCase()),
    );
    if (isDefault && isOmitted) return undefined;

    const id = external ?? defaultResourceId;
    const part = partName(property, id);
    const target = subnetId(input, subnet.name);
    const allows = (corrected: Omit<CorrectedPart, "part">): boolean =>
      isForeign(target) || gate.allows(target, { ...corrected, part });
    const change = `get ${type.label} ${external ?? nameOf(id)}`;
    // A replacement for a managed attachment is never withheld, or the subnet would have none.
    const replacesManaged = entryOf(gate.ledger, target)?.parts.some(
      (kept) => kept !== part && kept.startsWith(partName(property, "")),
    );
    const mayAdd = (corrected: Omit<CorrectedPart, "part">): boolean =>
      replacesManaged || allows(corrected);
    if (isInForeignVnet && !mayAdd({ correction: "borrowed-vnet", change })) return undefined;
    if (isDefault && !mayAdd({ correction: "defaults", change })) return undefined;

    const own = { id: defaultResourceId, isExternal: false, isDefault };
    if (!external) return own;
    const correction = "resource-ids";
    const swap = `${change} in place of the one that it has`;
    if (!allows({ correction, change: swap, replaces: partName(property, defaultResourceId) }))
      return own;
    // An adopted subnet may have an attachment that the spec does not name, and the first release
    // dropped an id that had no name beside it. Either subnet is left as found.
    const isIn = ({ properties }: ArmBody): boolean =>
      sameId(textAt(properties, `${property}.id`) ?? id, id);
    const mayAttach =
      isDefault || mayAdd({ correction, change, adoptedOnly: isInForeignVnet, isIn });
    return mayAttach ? { id, isExternal: true, isDefault } : undefined;
  };
}
