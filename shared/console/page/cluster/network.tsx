import type { VNode } from "preact";
import type { StoredObject } from "../../../model/object.ts";
import { CARD, diagramOf, type Card } from "../../model/diagram.ts";
import { linksOf, resourcesOf, typeName, type Link, type Resource } from "../../model/network.ts";
import { toneOf } from "../../model/state.ts";
import { Badge, Grid, Mark, Panel, Scroller } from "../parts.tsx";

/** What fits on a card in the monospace font. */
const LETTERS = 30;
const COLUMNS = ["Name", "Type", "State", "Address", "Resource group", "Ownership", "Attached to"];

export function Network({ object }: { object: StoredObject }): VNode {
  const resources = resourcesOf(object);
  if (resources.length === 0) {
    return (
      <Panel title="Network">
        <p class="empty">No Azure resource is on record.</p>
      </Panel>
    );
  }
  const links = linksOf(object);
  const { width, height, cards, vnet, wires } = diagramOf(resources, links);
  const ready = resources.filter(({ state }) => state === "Ready").length;
  const summary = `${ready} of ${resources.length} resources ready`;
  return (
    <Panel title="Network" aside={<span class="muted">{summary}</span>}>
      <Scroller label="Network diagram">
        <svg
          class="diagram"
          viewBox={`0 0 ${width} ${height}`}
          role="img"
          aria-label={`${summary}. The table below lists them.`}
        >
          {vnet && <Box card={vnet} width={vnet.width} height={vnet.height} frame />}
          {wires.map(({ from, to }) => (
            <path class="wire" d={curve(from, to)} />
          ))}
          {cards.map((card) => (
            <Box key={card.resource.id} card={card} {...CARD} />
          ))}
        </svg>
      </Scroller>
      <details>
        <summary>As a table</summary>
        <Grid label="Azure resources" columns={COLUMNS}>
          {resources.map((resource) => (
            <tr key={resource.id}>
              <th scope="row">{resource.name}</th>
              <td>{typeName(resource)}</td>
              <td>
                <Badge word={resource.state} />
              </td>
              <td>{resource.address}</td>
              <td>{resource.resourceGroup}</td>
              <td>{resource.ownership}</td>
              <td class="prose">{neighbours(resource, links)}</td>
            </tr>
          ))}
        </Grid>
      </details>
    </Panel>
  );
}

interface BoxProps {
  card: Card;
  width: number;
  height: number;
  frame?: boolean;
}

function Box({ card: { resource, x, y }, width, height, frame }: BoxProps): VNode {
  const { name, state, address, ownership, id } = resource;
  const tone = toneOf(state);
  const isForeign = ownership === "Foreign";
  const classes = ["box", tone, frame && "frame", isForeign && "foreign"].filter(Boolean);
  const note = [address, isForeign && "not owned"].filter(Boolean).join(" · ");
  const top = note ? 18 : 26;
  return (
    <g class={classes.join(" ")} transform={`translate(${x} ${y})`}>
      <title>{id}</title>
      <rect width={width} height={height} rx="7" />
      <text class="kind" x="12" y={top}>
        {typeName(resource)}
      </text>
      <text class="state" x={width - 29} y={top} text-anchor="end">
        {state}
      </text>
      <Mark tone={tone} x={width - 24} y={top - 11} />
      <text class="name" x="12" y={top + 18}>
        {shortened(name)}
      </text>
      <text class="kind" x="12" y={top + 34}>
        {shortened(note)}
      </text>
    </g>
  );
}

function curve(from: Card, to: Card): string {
  const [left, right] = [from.x + CARD.width, to.x];
  const [start, end] = [from.y + CARD.height / 2, to.y + CARD.height / 2];
  const middle = (left + right) / 2;
  return `M${left} ${start}C${middle} ${start} ${middle} ${end} ${right} ${end}`;
}

/** Names share their beginning and differ at the end, so the middle goes. */
function shortened(text: string): string {
  return text.length > LETTERS ? `${text.slice(0, 9)}…${text.slice(10 - LETTERS)}` : text;
}

function neighbours(resource: Resource, links: Link[]): string {
  const ends = links.filter((link) => link.includes(resource)).flat();
  return ends.flatMap((end) => (end === resource ? [] : end.name)).join(", ");
}
