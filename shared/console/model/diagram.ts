import { typeName, type Link, type Resource } from "./network.ts";

export const CARD = { width: 244, height: 62 };
const GAP = { x: 52, y: 12 };
/** The VNet's frame, around its subnets. */
const FRAME = { side: 14, head: CARD.height + GAP.y };

/** From the internet inwards, and then what each subnet has attached. */
const COLUMNS = [
  ["Public IP"],
  ["Load balancer", "NAT gateway", "Bastion"],
  ["Subnet"],
  ["Security group", "Route table", "Private endpoint"],
];
const SUBNETS = 2;

export interface Card {
  resource: Resource;
  x: number;
  y: number;
}

export interface Diagram {
  width: number;
  height: number;
  cards: Card[];
  vnet: (Card & { width: number; height: number }) | undefined;
  wires: { from: Card; to: Card }[];
}

export function diagramOf(resources: Resource[], links: Link[]): Diagram {
  const placed = new Map<Resource, Card>();
  const left = (column: number): number => 1 + column * (CARD.width + GAP.x);
  const pitch = CARD.height + GAP.y;

  // Outwards from the subnets, each card as level as it can be with those that it is wired to.
  for (const column of [SUBNETS, 1, 0, 3]) {
    const members = resources.filter((each) => COLUMNS[column]?.includes(typeName(each)));
    const wishes = members.map((resource) => ({ resource, y: levelOf(resource, links, placed) }));
    let free = column === 3 ? 1 : 1 + FRAME.head;
    for (const { resource, y } of wishes.sort((a, b) => (a.y ?? 1e9) - (b.y ?? 1e9))) {
      const lift = column === 3 ? FRAME.head : 0;
      const card = { resource, x: left(column), y: Math.max(free, (y ?? 0) - lift) };
      placed.set(resource, card);
      free = card.y + pitch;
    }
  }

  const network = resources.find((each) => typeName(each) === "VNet");
  const subnets = resources.filter((each) => typeName(each) === "Subnet").length;
  const vnet = network && {
    resource: network,
    x: left(SUBNETS) - FRAME.side,
    y: 1,
    width: CARD.width + 2 * FRAME.side,
    height: FRAME.head + subnets * pitch + 2,
  };
  const bottom = (): number =>
    Math.max(1 + (vnet?.height ?? 0), ...[...placed.values()].map(({ y }) => y + CARD.height));

  // The resource group goes in the free corner, and whatever has no wires in rows underneath.
  const rest = resources.filter((each) => each !== network && !placed.has(each));
  const group = rest.find((each) => typeName(each) === "Resource group");
  const top = bottom() + 2 * GAP.y;
  for (const [index, resource] of rest.filter((each) => each !== group).entries()) {
    const row = Math.floor(index / COLUMNS.length);
    placed.set(resource, { resource, x: left(index % COLUMNS.length), y: top + row * pitch });
  }
  if (group) placed.set(group, { resource: group, x: left(0), y: 1 });

  const wires = links.flatMap((link) => {
    const [from, to] = link.map((end) => placed.get(end));
    return from && to ? { from, to } : [];
  });
  const width = left(COLUMNS.length - 1) + CARD.width + 1;
  return { width, height: bottom() + 1, cards: [...placed.values()], vnet, wires };
}

function levelOf(
  resource: Resource,
  links: Link[],
  placed: Map<Resource, Card>,
): number | undefined {
  const levels = links
    .filter((link) => link.includes(resource))
    .flatMap((link) => link.flatMap((end) => placed.get(end)?.y ?? []));
  return levels.length > 0 ? levels.reduce((sum, y) => sum + y) / levels.length : undefined;
}
