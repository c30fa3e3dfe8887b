import type { VNode } from "preact";
import { objectLink } from "../../model/address.ts";
import { networkOf } from "../../model/fleet.ts";
import type { Target } from "../../model/kinds.ts";
import { summarizeCluster } from "../../model/state.ts";
import type { Api } from "../api.ts";
import { Heading, ReadStatus } from "../heading.tsx";
import { useLive } from "../live.ts";
import { Age, Badge, Facts } from "../parts.tsx";
import { Conditions, Events, labelsOf } from "../records.tsx";
import { Network } from "./network.tsx";
import { readCluster, type ClusterRecords } from "./read.ts";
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
  const summary = live.data && summarizeCluster(live.data.object);
  return (
    <>
      <Heading title={target.name} target={target} live={live}>
        <span role="status">{summary && <Badge word={summary.state} />}</span>
      </Heading>
      <ReadStatus live={live} />
      {summary && summary.state !== "Ready" && (
        <p class="summary">{[summary.reason, summary.message].filter(Boolean).join(": ")}</p>
      )}
      {live.data && <Details records={live.data} now={api.now()} />}
    </>
  );
}

function Details({ records, now }: { records: ClusterRecords; now: number }): VNode {
  const { object, network: owned } = records;
  const network = object.kind === "Cluster" ? owned : records;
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
      {owned && <Timeline title="Phases of its network" records={owned} now={now} />}
      {(!owned || spec.topology) && <Timeline title="Phases" records={records} now={now} />}
      <div class="pair">
        <Conditions object={object} now={now} />
        <Events events={[...records.events, ...(owned?.events ?? [])]} now={now} />
      </div>
    </>
  );
}
