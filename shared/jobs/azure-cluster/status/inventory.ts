import { groupNameOf, nameOf } from "../../../azure/client/resource-id.ts";
import { entriesOf, type Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import { typeNamed } from "../../../azure/types/index.ts";
import { CAPZ_NAMES } from "./capz-names.ts";

/** In CAPZ's shape. The run row has the copy that Slipway resumes from. */
export interface OperationState {
  type: string;
  serviceName: string;
  name: string;
  resourceGroup: string;
  data: string;
}

export function operationsOf(ledger: Ledger): OperationState[] {
  return entriesOf(ledger).flatMap(({ id, type, operation }) => {
    if (!operation) return [];
    const { method, url, header } = operation;
    return {
      type: method,
      serviceName: CAPZ_NAMES.get(typeNamed(type))?.service ?? type,
      name: nameOf(id),
      resourceGroup: groupNameOf(id),
      data: Buffer.from(JSON.stringify({ url, header })).toString("base64url"),
    };
  });
}
