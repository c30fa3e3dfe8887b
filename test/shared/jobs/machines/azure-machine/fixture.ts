import { MACHINES_FINALIZER } from "../../../../../shared/model/cluster-api/enrolment.ts";
import { worldWithMachines } from "../../../../support/machines.ts";
import { azureCluster, cluster } from "../../../../support/manifests.ts";

const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";
const IN_CLUSTER = { "cluster.x-k8s.io/cluster-name": "demo" };

export const CONTROL_PLANE = { "cluster.x-k8s.io/control-plane": "" };
export const CUSTOM_DATA = "#cloud-config\n# a-key-that-must-stay-secret\n";
export const OWNER_TAG = "sigs.k8s.io_cluster-api-provider-azure_cluster_demo";

export function azureMachine(name: string, spec = {}, metadata = {}) {
  return {
    apiVersion: CAPZ,
    kind: "AzureMachine",
    metadata: { name, namespace: "default", labels: IN_CLUSTER, ...metadata },
    spec: { vmSize: "Standard_D2s_v3", osDisk: { osType: "Linux", diskSizeGB: 64 }, ...spec },
  };
}

export function template(name: string, spec = {}, metadata = {}) {
  return {
    ...azureMachine(name, {}, { labels: undefined, ...metadata }),
    kind: "AzureMachineTemplate",
    spec: { template: { spec: azureMachine(name, spec).spec } },
  };
}

/** A cluster's network, in which a test plays the part of the Machine's own job. */
export async function readyNetwork(network = {}, settings = {}) {
  const world = await worldWithMachines(settings);
  const infrastructure = azureCluster("demo", network, { annotations: {} });
  const data = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "boot", namespace: "default", labels: IN_CLUSTER },
    stringData: { value: CUSTOM_DATA },
  };
  await world.api.apply(data, infrastructure, cluster("demo"));
  await world.until(() => world.api.isReady(infrastructure));
  await world.settle();

  async function add(
    name: string,
    spec = {},
    { labels = {}, machine = {}, annotations = {}, by = world.api } = {},
  ) {
    const owner = {
      apiVersion: "cluster.x-k8s.io/v1beta1",
      kind: "Machine",
      metadata: { name, namespace: "default", labels: { ...IN_CLUSTER, ...labels } },
      spec: {
        clusterName: "demo",
        version: "v1.33.4",
        bootstrap: { dataSecretName: "boot" },
        infrastructureRef: { apiVersion: CAPZ, kind: "AzureMachine", name },
        ...machine,
      },
    };
    await world.api.apply(owner);
    const { uid } = (await world.api.get(owner)).metadata;
    const object = azureMachine(name, spec, {
      annotations,
      finalizers: [MACHINES_FINALIZER],
      ownerReferences: [
        { apiVersion: owner.apiVersion, kind: "Machine", name, uid, controller: true },
      ],
    });
    await by.apply(object);
    return object;
  }
  type Added = Awaited<ReturnType<typeof add>>;
  const waitFor = (object: Added, condition: () => Promise<boolean>) =>
    world.until(condition).catch(async (cause: unknown) => {
      throw new Error(`its Ready is ${JSON.stringify(await world.api.condition(object))}`, {
        cause,
      });
    });
  const ready = (object: Added) => waitFor(object, () => world.api.isReady(object));
  return {
    world,
    infrastructure,
    before: world.portal.names(),
    add,
    ready,
    running: async (...args: Parameters<typeof add>) => {
      const object = await add(...args);
      await ready(object);
      return object;
    },
    /** Waits for Ready to have this reason, and returns that condition. */
    fails: async (object: Added, reason: string) => {
      await waitFor(object, async () => (await world.api.condition(object))?.reason === reason);
      return (await world.api.condition(object))!;
    },
    remove: async (...objects: Added[]) => {
      for (const object of objects) await world.api.delete(object);
      for (const object of objects)
        await waitFor(object, async () => !(await world.api.get(object)));
    },
    /** As someone else, with an API version that Compute knows. */
    compute: async (method: string, id: string, body?: unknown, version = "2024-07-01") => {
      const reply = await world.azure.handle({
        method,
        url: `${id}?api-version=${version}`,
        headers: {
          authorization: `Bearer ${world.azure.issueToken("someone-else")}`,
          "content-type": "application/json",
        },
        body: body === undefined ? undefined : JSON.stringify(body),
      });
      if (reply.status >= 300) throw new Error(`${method} ${id}: ${reply.body}`);
    },
  };
}
