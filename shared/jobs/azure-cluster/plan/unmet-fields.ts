import type { ArmBody } from "../../../azure/client/arm.ts";
import { nameOf, sameId } from "../../../azure/client/resource-id.ts";
import { listAt, textAt } from "../../../azure/reconcile/diff/body.ts";
import { satisfies } from "../../../azure/types/network-provider.ts";
import { sameName } from "../../../azure/network/names.ts";
import { customizesAddress } from "../defaults/attachments.ts";
import { ATTACHMENT_FIELDS, ATTACHMENTS, type AttachmentField } from "../resource-ids.ts";
import type { DefaultedNatGateway, DefaultedPublicIP, DefaultedSubnet } from "../schema.ts";
import type { Attachment } from "./attachments.ts";

// Someone else's subnet, NAT gateway or public IP is used as it is. Each function here names the
// fields that the user gave for one, and that it does not match.

export function unmetSubnetFields(
  subnet: DefaultedSubnet,
  attachments: Record<AttachmentField, Attachment | undefined>,
  actual: ArmBody,
): string[] {
  const unattached = ATTACHMENT_FIELDS.filter((field) => {
    const wanted = attachments[field];
    if (!wanted || wanted.isDefault) return false;
    const found = textAt(actual.properties, `${ATTACHMENTS[field].property}.id`) ?? "";
    return !(wanted.isExternal
      ? sameId(found, wanted.id)
      : sameName(nameOf(found), nameOf(wanted.id)));
  });
  const { securityGroup, natGateway, serviceEndpoints = [] } = subnet;
  const endpoints = listAt(actual.properties, "serviceEndpoints");
  const lacksEndpoint = serviceEndpoints.some(
    (wanted) => !endpoints.some((found) => satisfies(found, wanted, "serviceEndpoints")),
  );
  return [
    ...unattached,
    ...(securityGroup?.securityRules.length ? ["securityGroup.securityRules"] : []),
    ...(natGateway && customizesAddress(natGateway) ? ["natGateway.ip"] : []),
    ...(natGateway?.zones?.length ? ["natGateway.zones"] : []),
    ...(lacksEndpoint ? ["serviceEndpoints"] : []),
  ];
}

export function unmetGatewayFields(gateway: DefaultedNatGateway, actual: ArmBody): string[] {
  const { ip, zones } = gateway;
  const hasAddress = listAt(actual.properties, "publicIpAddresses").some(({ id = "" }) =>
    sameName(nameOf(id), ip.name),
  );
  return [
    ...(customizesAddress(gateway) && !hasAddress ? ["natGateway.ip"] : []),
    ...(zones?.length && !satisfies(actual["zones"], zones, "zones") ? ["natGateway.zones"] : []),
  ];
}

export function unmetAddressFields(
  { dnsName, ipTags = [] }: DefaultedPublicIP,
  actual: ArmBody,
): string[] {
  const label = textAt(actual.properties, "dnsSettings.domainNameLabel");
  const tags = ipTags.map(({ type, tag }) => ({ ipTagType: type, tag }));
  const hasTags = satisfies(actual.properties?.["ipTags"], tags, "ipTags");
  return [
    ...(dnsName && !sameName(dnsName.split(".")[0], label) ? ["dnsName"] : []),
    ...(tags.length > 0 && !hasTags ? ["ipTags"] : []),
  ];
}
