import type { VNode } from "preact";
import { fleetLink, objectLink } from "../../model/address.ts";
import { matching, rowKey, type Filters, type Row } from "../../model/fleet.ts";
import { fleetPace } from "../../model/pace.ts";
import type { Api } from "../api.ts";
import { Heading, ReadStatus } from "../heading.tsx";
import { useLive } from "../live.ts";
import { Age, Badge, Grid, Notice } from "../parts.tsx";
import { FilterBar, StateTiles } from "./filters.tsx";
import { readFleet } from "./read.ts";

const ROWS_PER_PAGE = 50;
const COLUMNS = ["Name", "State", "Kind", "Namespace", "Region", "Details", "Age"];

interface Props {
  api: Api;
  filters: Filters;
  page: number;
  replace: (fragment: string) => void;
}

export function FleetView({ api, filters, page, replace }: Props): VNode {
  const { namespace } = filters;
  const live = useLive(
    namespace,
    (signal) => readFleet(api, namespace, signal),
    (rows) => fleetPace(rows.length),
  );
  const { data: rows = [], error } = live;
  const shown = matching(rows, filters);
  const onChange = (change: Partial<Filters>): void =>
    replace(fleetLink({ ...filters, ...change }));
  const turnTo = (next: number): void => replace(fleetLink(filters, next));
  return (
    <>
      <Heading title="Fleet" live={live} />
      <StateTiles isRead={Boolean(live.data)} rows={rows} filters={filters} onChange={onChange} />
      <FilterBar rows={rows} filters={filters} onChange={onChange} />
      {error?.code === 403 && !namespace ? (
        <Notice tone="warn">
          If your role is limited to a namespace, type it in Namespace and press Enter. Slipway
          says: {error.message}.
        </Notice>
      ) : (
        <ReadStatus live={live} />
      )}
      {live.data && (
        <div class="panel fleet">
          {shown.length > 0 && <Rows rows={shown} page={page} now={api.now()} turnTo={turnTo} />}
          {shown.length === 0 && rows.length > 0 && (
            <p class="empty">Nothing matches these filters.</p>
          )}
          {rows.length === 0 && (
            <p class="empty">
              There are no clusters or rollouts{namespace && ` in ${namespace}`} yet. Add some with{" "}
              <code>slipway apply -f FILE</code>, and they appear here.
            </p>
          )}
        </div>
      )}
    </>
  );
}

interface RowsProps {
  rows: Row[];
  page: number;
  now: number;
  turnTo: (page: number) => void;
}

function Rows({ rows, page: asked, now, turnTo }: RowsProps): VNode {
  const pages = Math.ceil(rows.length / ROWS_PER_PAGE);
  const page = Math.min(asked, pages);
  const first = (page - 1) * ROWS_PER_PAGE;
  const visible = rows.slice(first, first + ROWS_PER_PAGE);
  const turn = (label: string, to: number): VNode => {
    const exists = to >= 1 && to <= pages;
    return (
      <button aria-disabled={!exists} onClick={() => exists && turnTo(to)}>
        {label}
      </button>
    );
  };
  return (
    <>
      <div class="panel-head">
        <span class="muted" role="status">
          {first + 1}–{first + visible.length} of {rows.length.toLocaleString("en")}
        </span>
        {pages > 1 && (
          <span class="buttons">
            {turn("Previous", page - 1)}
            {turn("Next", page + 1)}
          </span>
        )}
      </div>
      <Grid label="Clusters and rollouts" columns={COLUMNS}>
        {visible.map((row) => (
          <tr key={rowKey(row)}>
            <th scope="row">
              <a href={objectLink(row)}>{row.name}</a>
            </th>
            <td>
              <Badge word={row.state} />
            </td>
            <td>{row.kind}</td>
            <td>{row.namespace}</td>
            <td>{row.region}</td>
            <td class="clipped" title={row.message}>
              {row.reason !== "Succeeded" && row.reason} <span class="muted">{row.message}</span>
            </td>
            <td>
              <Age since={row.created} now={now} />
            </td>
          </tr>
        ))}
      </Grid>
    </>
  );
}
