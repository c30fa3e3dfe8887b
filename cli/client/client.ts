import type { Status } from "../../shared/api/status.ts";
import type { EventRecord, RunRecord } from "../../shared/model/history.ts";
import { apiVersionOf, type Kind } from "../../shared/model/kind.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import type { DeletionPlan } from "../../shared/model/deletion-preview.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { isProviderGroup, type ObjectType } from "../../shared/model/provider-kinds.ts";
import { kubeconfigPath, readKubeconfig } from "./kubeconfig.ts";
import { httpsTransport, unlessNotFound, type Transport } from "./transport.ts";

const PAGE_SIZE = 200;

/** A kind's objects in one namespace or, when that is empty, in all of them. */
export interface Collection {
  kind: Kind;
  namespace: string;
  /** Defaults to the kind's preferred version. */
  apiVersion?: string;
}

export interface Address extends Collection {
  name: string;
}

export interface Found {
  address: Address;
  object: StoredObject;
}

export interface Written {
  object: StoredObject;
  warnings: string[];
}

interface ApiGroup {
  name: string;
  versions: { version: string }[];
}

/** In milliseconds. It outlasts the server's own limit on a plan. */
const DELETION_PLAN_TIMEOUT = 120_000;

export class Client {
  constructor(private readonly send: Transport) {}

  get(address: Address): Promise<StoredObject> {
    return this.read(objectPath(address));
  }

  find(address: Address): Promise<StoredObject | undefined> {
    return unlessNotFound(this.get(address));
  }

  async list(
    collection: Collection,
    labelSelector?: string,
    pageSize = PAGE_SIZE,
  ): Promise<StoredObject[]> {
    const objects: StoredObject[] = [];
    const query = new URLSearchParams({ limit: String(pageSize) });
    if (labelSelector) query.set("labelSelector", labelSelector);
    for (;;) {
      const { body } = await this.send("GET", `${collectionPath(collection)}?${query.toString()}`);
      const page = body as { items: StoredObject[]; metadata?: { continue?: string } };
      objects.push(...page.items);
      if (!page.metadata?.continue) return objects;
      query.set("continue", page.metadata.continue);
    }
  }

  /** Why the server reconciles nothing, if it does not. An older server has no such route. */
  async suspension(): Promise<string | undefined> {
    return (await unlessNotFound(this.read<{ suspended?: string }>("/whoami")))?.suspended;
  }

  /** The kinds that discovery lists in the groups of Cluster API's providers. */
  async providerTypes(): Promise<ObjectType[]> {
    const { groups } = await this.read<{ groups: ApiGroup[] }>("/apis");
    const lists = groups
      .filter(({ name }) => isProviderGroup(name))
      .flatMap(({ name: group, versions }) =>
        versions.map(async ({ version }) => {
          const { body } = await this.send("GET", `/apis/${group}/${version}`);
          const { resources } = body as { resources: { name: string; kind: string }[] };
          const whole = resources.filter(({ name }) => !name.includes("/"));
          return whole.map(({ kind }) => ({ group, kind, version }));
        }),
      );
    return (await Promise.all(lists)).flat();
  }

  create(address: Address, object: unknown, { dryRun = false } = {}): Promise<Written> {
    return this.write("POST", collectionPath(address), object, dryRun);
  }

  patch(address: Address, patch: unknown, { dryRun = false } = {}): Promise<Written> {
    return this.write("PATCH", objectPath(address), patch, dryRun);
  }

  /** Resolves with the server's warnings. */
  async scale(address: Address, replicas: number): Promise<string[]> {
    const path = `${objectPath(address)}/scale`;
    return (await this.send("PATCH", path, { spec: { replicas } })).warnings;
  }

  /** The uid keeps it from deleting another object that has taken the name since. */
  async delete(
    address: Address,
    { dryRun, ...preconditions }: { uid: string; resourceVersion?: string; dryRun: boolean },
  ): Promise<StoredObject> {
    const options = { preconditions };
    return (await this.write("DELETE", objectPath(address), options, dryRun)).object;
  }

  async reconcile(address: Address): Promise<void> {
    await this.send("POST", `${objectPath(address)}/reconcile`);
  }

  /** `request` is absent if the object had been asked already. */
  async act(
    address: Address,
    action: string,
    parameters: object,
  ): Promise<{ message: string; request: string | undefined }> {
    const { body } = await this.send("POST", `${objectPath(address)}/${action}`, parameters);
    const { message, details } = body as Status;
    return { message, request: details?.request };
  }

  async runs(address: Address): Promise<RunRecord[]> {
    return (await this.read<{ items: RunRecord[] }>(`${objectPath(address)}/runs`)).items;
  }

  async events(address: Address): Promise<EventRecord[]> {
    return (await this.read<{ items: EventRecord[] }>(`${objectPath(address)}/events`)).items;
  }

  /** The server reads every resource of every cluster in the list, which can take minutes. */
  async plan(
    list: object,
    { timeout, scope }: { timeout: number; scope?: "objects" | "offline" },
  ): Promise<Plan> {
    const path = scope ? `/plan?scope=${scope}` : "/plan";
    return (await this.send("POST", path, list, { timeout })).body as Plan;
  }

  async planDeletion(request: object): Promise<DeletionPlan> {
    const options = { timeout: DELETION_PLAN_TIMEOUT };
    return (await this.send("POST", "/plan/deletion", request, options)).body as DeletionPlan;
  }

  private async read<T>(path: string): Promise<T> {
    return (await this.send("GET", path)).body as T;
  }

  private async write(
    method: string,
    path: string,
    content: unknown,
    dryRun: boolean,
  ): Promise<Written> {
    const query = dryRun ? "?dryRun=All" : "";
    const { body, warnings } = await this.send(method, path + query, content);
    return { object: body as StoredObject, warnings };
  }
}

export async function connect(kubeconfigFlag: string | undefined): Promise<Client> {
  return new Client(httpsTransport(await readKubeconfig(kubeconfigPath(kubeconfigFlag))));
}

function collectionPath({ kind, namespace, apiVersion = apiVersionOf(kind) }: Collection): string {
  const scope = kind.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  return `/${kind.group ? "apis" : "api"}/${apiVersion}${scope}/${kind.plural}`;
}

function objectPath(address: Address): string {
  return `${collectionPath(address)}/${encodeURIComponent(address.name)}`;
}
