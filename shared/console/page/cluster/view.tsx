import type { VNode } from "preact";
import { objectLink } from "../../model/address.ts";
import { networkOf } from "../../model/fleet.ts";
import type { Target } from "../../model/kinds.ts";
import { clusterStanding } from "../../model/state.ts";
import type { Api } from "../api.ts";
import { Heading, Trouble } from "../heading.tsx";
import { useLive } from "../live.ts";
import { Age, Badge, Facts } from "../parts.tsx";
import { Conditions, Events, labelsOf } from "../records.tsx";
import { Network } from "./network.tsx";
import { readCluster, type ClusterStory } from "./read.ts";
import { Timeline } from "./timeline.tsx";

interface Spec {
  location?: string;
  region?: string;
  subscriptionID?: string;
  controlPlaneEndpoint?: { host?: string };
  topology?: { class?: string; version?: string };
}

export function ClusterView({ api, target }: { api: Api; target: Target }): VNode {
  const live = useLive(objectLink(target), (signal) => readCluster(api, target, signal));
  const standing = live.data && clusterStanding(live.data.object);
  return (
    <>
      <Heading title={target.name} target={target} live={live}>
        <span role="status">{standing && <Badge word={standing.state} />}</span>
      </Heading>
      <Trouble live={live} />
      {standing && standing.state !== "Ready" && (
        <p class="summary">{[standing.reason, standing.message].filter(Boolean).join(": ")}</p>
      )}
      {live.data && <Details story={live.data} now={api.now()} />}
    </>
  );
}

function Details({ story, now }: { story: ClusterStory; now: number }): VNode {
  const { object } = story;
  const network = object.kind === "Cluster" ? story.network : story;
  const spec = { ...(object["spec"] as Spec), ...(network?.object["spec"] as Spec | undefined) };
  const target = networkOf(object);
  const facts = {
    Region: spec.location ?? spec.region,
    Subscription: spec.subscriptionID,
    "API server": spec.controlPlaneEndpoint?.host,
    Class: spec.topology?.class,
    Version: spec.topology?.version,
    AzureCluster: target && <a href={objectLink(target)}>{target.name}</a>,
    Labels: labelsOf(object),
    Age: <Age since={object.metadata.creationTimestamp} now={now} />,
  };
  return (
    <>
      <Facts facts={facts} />
      {network && <Network object={network.object} />}
      {story.network && <Timeline title="Phases of its network" story={story.network} now={now} />}
      {(!story.network || spec.topology) && <Timeline title="Phases" story={story} now={now} />}
      <div class="pair">
        <Conditions object={object} now={now} />
        <Events events={[...story.events, ...(story.network?.events ?? [])]} now={now} />
      </div>
    </>
  );
}
