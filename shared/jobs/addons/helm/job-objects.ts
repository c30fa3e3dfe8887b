import type { Collection, KubeClient } from "../../../kube/client.ts";
import { ownerReferenceTo } from "../objects.ts";
import { JOB_LABEL, JOB_NAMESPACE, RBAC, type JobManifests } from "./job-manifests.ts";
import type { HelmJob, Pod } from "./job-state.ts";

const JOBS: Collection = { apiVersion: "batch/v1", plural: "jobs", namespace: JOB_NAMESPACE };
const PODS: Collection = { apiVersion: "v1", plural: "pods", namespace: JOB_NAMESPACE };
const SECRETS: Collection = { ...PODS, plural: "secrets" };
const ACCOUNTS: Collection = { ...PODS, plural: "serviceaccounts" };
const BINDINGS: Collection = { apiVersion: `${RBAC}/v1`, plural: "clusterrolebindings" };

/** One release's Job in a workload cluster, with the account, rights and files that it runs with. */
export class JobObjects {
  constructor(
    private readonly client: KubeClient,
    readonly name: string,
    /** Throws if the run has lost its lease. */
    private readonly beforeWrite: () => Promise<void>,
  ) {}

  async read(): Promise<{ job: HelmJob | undefined; pods: Pod[] }> {
    const job = await this.client.get<HelmJob>(JOBS, this.name);
    return { job, pods: await this.client.list<Pod>(PODS, `${JOB_LABEL}=${this.name}`) };
  }

  async create({ secret, account, binding, job }: JobManifests): Promise<void> {
    const { client } = this;
    await this.beforeWrite();
    const madeSecret = await client.create(SECRETS, secret);
    const madeAccount = await client.create(ACCOUNTS, account);
    await client.create(BINDINGS, binding);
    await this.beforeWrite();
    const metadata = { ownerReferences: [ownerReferenceTo(await client.create(JOBS, job))] };
    await client.patch(ACCOUNTS, madeAccount, { metadata });
    await client.patch(SECRETS, madeSecret, { metadata });
  }

  /** Deletes whatever exists. The rights go first, which also disarms a pod that is slow to stop. */
  async remove(): Promise<void> {
    for (const collection of [BINDINGS, ACCOUNTS, SECRETS, JOBS]) {
      const object = await this.client.get(collection, this.name);
      if (!object) continue;
      await this.beforeWrite();
      await this.client.delete(collection, object);
    }
  }
}
