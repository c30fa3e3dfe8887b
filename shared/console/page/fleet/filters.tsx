import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { matching, NO_FILTERS, type Filters, type Row } from "../../model/fleet.ts";
import { FLEET_KINDS } from "../../model/kinds.ts";
import { STATES } from "../../model/state.ts";
import { Badge } from "../parts.tsx";

const SUGGESTIONS = 50;

interface Props {
  rows: Row[];
  filters: Filters;
  onChange: (change: Partial<Filters>) => void;
}

type TilesProps = Props & { isRead: boolean };

/** Until the fleet is read there are no counts: "Failing 0" could be false. */
export function StateTiles({ rows, filters, onChange, isRead }: TilesProps): VNode {
  const others = matching(rows, { ...filters, state: "" });
  return (
    <div class="tiles" role="group" aria-label="State">
      {STATES.map((state) => {
        const count = others.filter((row) => row.state === state).length;
        const isChosen = filters.state === state;
        return (
          <button
            key={state}
            class={count === 0 ? "none" : undefined}
            aria-pressed={isChosen}
            onClick={() => onChange({ state: isChosen ? "" : state })}
          >
            <Badge word={state} /> <strong>{isRead ? count.toLocaleString("en") : "–"}</strong>
          </button>
        );
      })}
    </div>
  );
}

export function FilterBar({ rows, filters, onChange }: Props): VNode {
  const choice = (label: string, key: "kind" | "region", values: readonly string[]): VNode => (
    <label>
      {label}
      <select
        value={filters[key]}
        onChange={(event) => onChange({ [key]: event.currentTarget.value })}
      >
        <option value="">All</option>
        {[...new Set([...values, filters[key]])]
          .filter(Boolean)
          .sort()
          .map((value) => (
            <option key={value} value={value}>
              {value}
            </option>
          ))}
      </select>
    </label>
  );
  const regions = rows.map(({ region }) => region);
  return (
    <div class="filters" role="search">
      <label class="wide">
        Search
        <input
          type="search"
          placeholder="Name, label or message"
          value={filters.text}
          onInput={(event) => onChange({ text: event.currentTarget.value })}
        />
      </label>
      <NamespaceField rows={rows} filters={filters} onChange={onChange} />
      {choice("Kind", "kind", FLEET_KINDS)}
      {choice("Region", "region", regions)}
      <button onClick={() => onChange(NO_FILTERS)}>Clear</button>
    </div>
  );
}

/** Free text, since a limited role cannot list namespaces. Enter applies it and reloads. */
function NamespaceField({ rows, filters, onChange }: Props): VNode {
  const [draft, setDraft] = useState<string>();
  const known = useRef(new Set<string>());
  for (const { namespace } of rows) known.current.add(namespace);
  const suggested = [...known.current].filter((each) => each.includes(draft ?? "")).sort();
  return (
    <label>
      Namespace
      <input
        list="namespaces"
        placeholder="All"
        autocapitalize="off"
        value={draft ?? filters.namespace}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onBlur={() => setDraft(undefined)}
        onChange={(event) => {
          setDraft(undefined);
          onChange({ namespace: event.currentTarget.value.trim() });
        }}
      />
      <datalist id="namespaces">
        {suggested.slice(0, SUGGESTIONS).map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </label>
  );
}
