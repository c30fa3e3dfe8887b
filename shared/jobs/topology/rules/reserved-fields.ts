/** JSON pointers to what the topology sets in a control plane's template, in v1beta1 or v1beta2. */
export const RESERVED_FIELDS = [
  "replicas",
  "version",
  "machineTemplate/infrastructureRef",
  "machineTemplate/spec/infrastructureRef",
].map((field) => `/spec/template/spec/${field}`);

/** The reserved field that a pointer names, or leads into. */
export function reservedFieldAt(
  pointer: string,
  fields: readonly string[] = RESERVED_FIELDS,
): string | undefined {
  return fields.find((field) => `${pointer}/`.startsWith(`${field}/`));
}

export function reservedFieldMessage(field: string): string {
  return `${field} follows the topology, and no patch can alter it`;
}
