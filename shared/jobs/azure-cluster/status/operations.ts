import { groupNameOf, nameOf } from "../../../azure/client/resource-id.ts";
import { entriesOf, type Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import type { OperationState } from "../status-schema.ts";
import { CAPZ_NAMES } from "./capz-names.ts";
import { NETWORK_TYPES } from "../../../azure/network/types.ts";

/** In CAPZ's shape. The run row has the copy that Slipway resumes from. */
export function operationsOf(ledger: Ledger): OperationState[] {
  return entriesOf(ledger).flatMap(({ id, type, operation }) => {
    if (!operation) return [];
    const { method, url, header } = operation;
    return {
      type: method,
      serviceName: CAPZ_NAMES.get(NETWORK_TYPES.get(type))?.service ?? type,
      name: nameOf(id),
      resourceGroup: groupNameOf(id),
      data: Buffer.from(JSON.stringify({ url, header })).toString("base64url"),
    };
  });
}
