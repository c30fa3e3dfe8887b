import type { ManagedKind } from "../../engine/pipeline.ts";
import { kubeadmConfigKind } from "./bootstrap/kind.ts";
import type { MachineServices } from "./enrolled-kind.ts";

/** The rows that replace the stored kinds of the same names. */
export const machineKinds: readonly ManagedKind<MachineServices>[] = [kubeadmConfigKind];
