import type { KubeClient } from "../../../kube/client.ts";
import type { Stored } from "../../../model/object.ts";

export const CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane";

type Node = Stored<{
  spec?: { unschedulable?: boolean };
  status?: { conditions?: { type: string; status: string }[] };
}>;

/**
 * The pod tolerates every taint, so the scheduler would as soon put it on a Node that is dead or
 * being drained. None is avoided if that would leave none.
 */
export async function nodesToAvoid(client: KubeClient): Promise<string[]> {
  const nodes = await client.list<Node>({ apiVersion: "v1", plural: "nodes" }, CONTROL_PLANE_ROLE);
  const silent = nodes.filter(({ status }) =>
    status?.conditions?.some((each) => each.type === "Ready" && each.status === "Unknown"),
  );
  const unfit = nodes.filter((node) => node.spec?.unschedulable === true || silent.includes(node));
  const avoided = [unfit, silent].find(({ length }) => length < nodes.length) ?? [];
  return avoided.map(({ metadata }) => metadata.name);
}

/** A test of a field takes only one value. */
export function affinityAvoiding(nodes: string[]): object | undefined {
  if (nodes.length === 0) return undefined;
  const matchFields = nodes.map((name) => ({
    key: "metadata.name",
    operator: "NotIn",
    values: [name],
  }));
  const required = { nodeSelectorTerms: [{ matchFields }] };
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } };
}
