import { rootOf } from "../discovery/resources.ts";
import { respondWithList, respondWithObject, GET_PARAMETERS, LIST_PARAMETERS } from "../listing.ts";
import { derivedFromKinds } from "../provided-kinds.ts";
import { selectorsOf } from "../query.ts";
import type { Call, Operation, Routes } from "../routes/route.ts";
import { isSelected, OBJECT_FIELDS, type Selection } from "../selection.ts";
import { requiredValue } from "../selectors/fields.ts";
import { notFound } from "../status.ts";
import { layoutOf, type Layout } from "../table.ts";
import { definitionOf } from "./definition.ts";
import { definitionKind } from "./kind.ts";

const COLLECTION = { kind: definitionKind, version: "v1", namespace: "" };
const PATH = `${rootOf(definitionKind, "v1")}/${definitionKind.plural}`;

/** Those of the kinds outside the core group, by name. */
const definitions = derivedFromKinds((kinds) =>
  kinds
    .filter(({ group }) => group !== "")
    .map(definitionOf)
    .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)),
);

// These say no more than discovery does, so anyone who has signed in may read them.
const list: Operation<Call> = {
  role: "any",
  parameters: LIST_PARAMETERS,
  async handle(call) {
    const selectors = selectorsOf(call.query, OBJECT_FIELDS);
    const selection: Selection = {
      ...COLLECTION,
      name: requiredValue(selectors.fields, "metadata.name"),
      // Argo CD reloads every schema for each CRD that it is sent.
      skipsReplay: true,
      async page(limit, from = "") {
        const rest = (await definitions(call)).filter(
          (each) => each.metadata.name > from && isSelected(each, selectors),
        );
        const items = rest.slice(0, limit);
        return { items, next: rest.length > limit ? items.at(-1)?.metadata.name : undefined };
      },
    };
    return respondWithList(call, selection, layout);
  },
};

const get: Operation<Call> = {
  role: "any",
  parameters: GET_PARAMETERS,
  async handle(call) {
    const { name = "" } = call.params;
    const definition = (await definitions(call)).find(({ metadata }) => metadata.name === name);
    if (!definition) throw notFound(definitionKind, name);
    return respondWithObject(call, definition, layout);
  },
};

export const DEFINITION_ROUTES: Routes<Call> = {
  [PATH]: { GET: list },
  [`${PATH}/:name`]: { GET: get },
};

export function isDefinitionPath(path: string): boolean {
  return path.startsWith(PATH);
}

function layout(now: number): ReturnType<Layout> {
  return layoutOf(COLLECTION)(now).filter(({ name }) => name !== "Age");
}
