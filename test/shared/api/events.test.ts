import { beforeAll, expect, it } from "vitest";
import type { Event } from "../../../shared/api/events/event.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const EVENTS = "/api/v1/namespaces/default/events";
const clusters = [
  azureCluster("one"),
  azureCluster("one-b"),
  azureCluster("two", {}, { namespace: "team" }),
];

let world: World;
const get = async (path: string) => (await world.api.request("GET", path)).body;
const ids = (events: Event[]) => events.map(({ metadata }) => metadata.uid);
const subjects = (events: Event[]) => [
  ...new Set(events.map(({ involvedObject }) => involvedObject.name)),
];

beforeAll(async () => {
  world = await World.withIdentity();
  await world.api.apply(...clusters);
  await world.settle();
});

it("a namespace's Events are those of the objects in it", async () => {
  expect(await get(EVENTS)).toMatchObject({ kind: "EventList", apiVersion: "v1" });
  expect(subjects((await get(EVENTS)).items)).toEqual(["one", "one-b"]);
  expect(subjects((await get("/api/v1/events")).items)).toEqual(["one", "one-b", "two"]);
});

it("involvedObject selects one object's journal, and not that of an earlier one of its name", async () => {
  const { uid } = (await world.api.get(clusters[0]!)).metadata;
  const about = `${EVENTS}?fieldSelector=involvedObject.name=one,involvedObject.kind=AzureCluster,involvedObject.uid=`;
  const journal = (await world.api.events(clusters[0]!)).map(({ id }) => id);
  expect(journal.length).toBeGreaterThan(1);
  expect(new Set(ids((await get(about + uid)).items))).toEqual(new Set(journal));
  expect((await get(`${about}another`)).items).toEqual([]);
});

it.each([1, 7])("pages of %i hold every Event once", async (limit) => {
  const paged: Event[] = [];
  let token = "";
  do {
    const { items, metadata } = await get(`/api/v1/events?limit=${limit}&continue=${token}`);
    expect(items.length).toBeLessThanOrEqual(limit);
    paged.push(...items);
    token = metadata.continue;
  } while (token);
  expect(ids(paged)).toEqual(ids((await get("/api/v1/events")).items));
});

it("an Event is found by its name, in its own namespace only", async () => {
  const event = (await get(EVENTS)).items.at(-1);
  expect(await get(`${EVENTS}/${event.metadata.name}`)).toEqual(event);
  expect((await get(`/api/v1/namespaces/team/events/${event.metadata.name}`)).code).toBe(404);
});

it("no selector reaches the Events of another namespace", async () => {
  const { items } = await get(
    `${EVENTS}?fieldSelector=involvedObject.namespace=team,involvedObject.name=two`,
  );
  expect(items).toEqual([]);
});
