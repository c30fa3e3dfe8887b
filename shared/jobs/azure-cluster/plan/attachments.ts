import type { ArmBody } from "../../../azure/client/arm.ts";
import { nameOf, sameId } from "../../../azure/client/resource-id.ts";
import { textAt } from "../../../azure/reconcile/diff/body.ts";
import type { CorrectedPart } from "../../../azure/network/corrections.ts";
import { entryOf } from "../../../azure/reconcile/ledger/ledger.ts";
import { partName } from "../../../azure/reconcile/diff/parts.ts";
import { listedIn } from "../../../model/annotations.ts";
import { OMIT_DEFAULTS } from "../annotations.ts";
import { defaultAttachmentTest } from "../defaults/attachments.ts";
import { ATTACHMENTS, externalIdFinder, usualId, type AttachmentField } from "../resource-ids.ts";
import type { DefaultedSubnet } from "../schema.ts";
import { subnetId, vnetId, type Site } from "./site.ts";

/** The security group, route table or NAT gateway that a subnet is to have. */
export interface Attachment {
  id: string;
  /** An id in the spec names it, so it must exist, and is only used. */
  isExternal: boolean;
  isDefault: boolean;
}

/** Chooses each subnet's attachment of one type, less what is omitted or withheld. */
export function attachmentChooser(
  site: Site,
  field: AttachmentField,
): (subnet: DefaultedSubnet) => Attachment | undefined {
  const { spec, gate } = site;
  const { type, property } = ATTACHMENTS[field];
  const externalIdOf = externalIdFinder(spec, field);
  const hasDefault = defaultAttachmentTest(site.name, spec, field);
  const omitted = new Set(listedIn(site.annotations[OMIT_DEFAULTS]?.toLowerCase()));
  const isForeign = (id: string): boolean => entryOf(gate.ledger, id)?.standing === "foreign";
  const gainsInBorrowedVnet = field !== "natGateway" && isForeign(vnetId(site));

  return (subnet) => {
    const declared = subnet[field];
    if (!declared) return undefined;
    const usual = usualId(spec, field, declared.name);
    const external = externalIdOf(declared);
    // The control plane's default is the nodes' route table, wherever that is.
    const followsNodes = field === "routeTable" && subnet.role === "control-plane";
    const isDefault = (!external || followsNodes) && hasDefault(subnet);
    const isOmitted = [field, `${subnet.name}/${field}`].some((item) =>
      omitted.has(item.toLowerCase()),
    );
    if (isDefault && isOmitted) return undefined;

    const id = external ?? usual;
    const part = partName(property, id);
    const target = subnetId(site, subnet.name);
    const allows = (corrected: Omit<CorrectedPart, "part">): boolean =>
      isForeign(target) || gate.allows(target, { ...corrected, part });
    const change = `get ${type.label} ${external ?? nameOf(id)}`;
    // Withholding the successor of an attachment that Slipway keeps up would leave the subnet with none.
    const succeedsAnother = entryOf(gate.ledger, target)?.parts.some(
      (kept) => kept !== part && kept.startsWith(partName(property, "")),
    );
    const mayGain = (corrected: Omit<CorrectedPart, "part">): boolean =>
      succeedsAnother || allows(corrected);
    if (gainsInBorrowedVnet && !mayGain({ correction: "borrowed-vnet", change })) return undefined;
    if (isDefault && !mayGain({ correction: "defaults", change })) return undefined;

    const own = { id: usual, isExternal: false, isDefault };
    if (!external) return own;
    const correction = "resource-ids";
    const swap = `${change} in place of the one that it has`;
    if (!allows({ correction, change: swap, replaces: partName(property, usual) })) return own;
    // An adopted subnet may have an attachment that the spec does not name, and the first release
    // dropped an id that had no name beside it. Either subnet is left as found.
    const isIn = ({ properties }: ArmBody): boolean =>
      sameId(textAt(properties, `${property}.id`) ?? id, id);
    const mayAttach =
      isDefault || mayGain({ correction, change, adoptedOnly: gainsInBorrowedVnet, isIn });
    return mayAttach ? { id, isExternal: true, isDefault } : undefined;
  };
}
