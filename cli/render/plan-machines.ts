import { valueAt } from "../../shared/model/json/json-values.ts";
import type { PreviewedResource, PreviewedVm } from "../../shared/model/preview.ts";
import { textAt } from "./fields.ts";
import type { Detail } from "./plan-details.ts";

/** What goes on the VM's own line, such as `Standard_D2s_v5, zone 1`. */
export function vmHeadline({ size, zone, availabilitySet, spot }: PreviewedVm): string {
  const inSet = availabilitySet ? `availability set ${availabilitySet}` : "no zone";
  return [size, zone ? `zone ${zone}` : inSet, ...(spot ? ["Spot"] : [])].join(", ");
}

/** The image, the identity and the resources that come and go with the VM. */
export function vmDetails(
  { action, vm, body, name }: PreviewedResource,
  parts: PreviewedResource[],
): Detail[] {
  const identities = Object.keys(valueAt(body, "identity.userAssignedIdentities") ?? {});
  const facts = {
    image: action === "create" && vm?.image,
    identity:
      identities.map((id) => id.split("/").at(-1)).join(", ") || textAt(body, "identity.type"),
    with: parts.map((part) => partName(part, name)).join(", "),
  };
  return Object.entries(facts).flatMap(([label, text]) =>
    text ? { sign: " ", text: `${label}: ${text}` } : [],
  );
}

/** Without the VM's name, so that VMs which are alike read alike. */
function partName({ type, name, id, body }: PreviewedResource, vm: string): string {
  const plural = type.split("/").at(-1) ?? type;
  if (plural === "roleAssignments")
    return `a role on ${id.split("/providers/Microsoft.Authorization")[0]?.split("/").slice(-2).join("/")}`;
  const size = textAt(body, "properties.diskSizeGB");
  return `${plural}/${name.replace(vm, "*")}${size && ` (${size} GB)`}`;
}
