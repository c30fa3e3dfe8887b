import { asShown } from "../model/cluster-api/shown.ts";
import { apiVersionOf, converted, type Column, type Kind } from "../model/kind.ts";
import type { StoredObject } from "../model/object.ts";
import { age } from "./age.ts";
import type { Call } from "./routes/route.ts";
import { badRequest } from "./status.ts";
import type { Collection } from "./target.ts";
import { quote } from "../model/admission/wording.ts";

const META = "meta.k8s.io/v1";

export interface ListMetadata {
  resourceVersion?: string | undefined;
  continue?: string | undefined;
}

/** Lays objects out as the Table that `kubectl get` prints. */
export type Tabulate = (objects: StoredObject[], metadata: ListMetadata) => Promise<object>;

export interface Layout {
  /** A kind's columns, given the time. */
  (now: number): readonly Column<unknown>[];
  /** Set for stored objects, whose cells may depend on other objects. */
  kind?: Kind;
}

/** A kind's columns read the object in its preferred version, whichever one is asked for. */
export function layoutOf({ kind, version }: Collection): Layout {
  const shown = (kind.columns ?? []).filter((column) => (column.version ?? version) === version);
  const columns = shown.map((column): Column<unknown> => ({
    ...column,
    value: (object) => column.value(converted(kind, object, apiVersionOf(kind))),
  }));
  const layout: Layout = (now) => [
    { name: "Name", description: "The object's name.", value: ({ metadata }) => metadata.name },
    ...columns.filter(({ priority }) => !priority),
    {
      name: "Age",
      description: "The time since the object was created.",
      value: ({ metadata }) => age(metadata.creationTimestamp, now),
    },
    ...columns.filter(({ priority }) => priority),
  ];
  return Object.assign(layout, { kind });
}

/** Undefined unless the client prefers a Table to the objects themselves. */
export function tabulator(call: Call, layout: Layout): Tabulate | undefined {
  const { request, query, clock, controlPlane } = call;
  const embed = rowObjectFor(query.get("includeObject") || "Metadata");
  if (!prefersTable(request.headers.get("accept") ?? "")) return undefined;
  return async (objects, metadata) => {
    const shown =
      layout.kind && (await asShown(layout.kind, objects, (key) => controlPlane.get(key)));
    const columns = layout(clock.now());
    const columnDefinitions = columns.map(({ name, description, priority = 0 }) => {
      // kubectl puts the kind before the cells of the column that has this format.
      return { name, description, priority, type: "string", format: name === "Name" ? "name" : "" };
    });
    const rows = objects.map((object, index) => ({
      cells: columns.map((column) => column.value(shown?.[index] ?? object) ?? null),
      object: embed(object),
    }));
    return { kind: "Table", apiVersion: META, metadata, columnDefinitions, rows };
  };
}

function prefersTable(accept: string): boolean {
  for (const choice of accept.split(",")) {
    const [type, ...parameters] = choice.split(";").map((part) => part.trim());
    if (type !== "application/json") continue;
    if (["as=Table", "v=v1", "g=meta.k8s.io"].every((each) => parameters.includes(each)))
      return true;
    if (!parameters.some((each) => each.startsWith("as="))) return false;
  }
  return false;
}

/** kubectl takes namespaces and labels from a row's object, and asks for all of it to sort. */
function rowObjectFor(policy: string): (object: StoredObject) => object | undefined {
  switch (policy) {
    case "None":
      return () => undefined;
    case "Metadata":
      return ({ metadata }) => ({ kind: "PartialObjectMetadata", apiVersion: META, metadata });
    case "Object":
      return (object) => object;
    default:
      throw badRequest(`includeObject must be None, Metadata or Object, not ${quote(policy)}`);
  }
}
