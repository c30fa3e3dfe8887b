import { ServiceBusClient } from "@azure/service-bus";
import { startBroker } from "../../../../infra/local/broker/broker.ts";
import { createCertificates } from "../../../../infra/local/certificates.ts";
import { ColdStarts } from "../../../../infra/local/host/cold-starts.ts";
import { startHost } from "../../../../infra/local/host/host.ts";
import type { ColdStartModel } from "../../../../infra/local/host/instances.ts";
import { fixtureApp } from "../fixture-app/app.ts";
import { call } from "../https.ts";

interface Setup {
  workers?: number;
  lockDuration?: number;
  settings?: Record<string, string>;
  hostJson?: string;
  model?: ColdStartModel;
}

export type FixtureHost = Awaited<ReturnType<typeof openFixtureHost>>;

/** A host and a broker for the fixture app. Its workers start with `start()`. */
export async function openFixtureHost(setup: Setup = {}) {
  const { workers = 1, lockDuration, settings, hostJson = fixtureApp.hostJson } = setup;
  const tls = await createCertificates();
  const lines: string[] = [];
  const coldStarts = setup.model && new ColdStarts(setup.model, (line) => lines.push(line));
  const broker = await startBroker({ port: 0, lockDuration, queues: ["work"], gate: coldStarts });
  const client = new ServiceBusClient(broker.connectionString);
  const host = await startHost({
    port: 0,
    tls,
    coldStarts,
    log: (_source, line) => lines.push(line),
  });
  const environment = {
    SLIPWAY_BUS: broker.connectionString,
    SLIPWAY_TIMER_SCHEDULE: "* * * * * *",
    FIXTURE_QUEUE: "work",
    ...settings,
  };
  return {
    host,
    broker,
    client,
    ca: tls.ca,
    lines,
    sender: client.createSender("work"),
    start: () => host.startWorkers(workers, { app: { ...fixtureApp, hostJson }, environment }),
    call: (path: string, options: Omit<Parameters<typeof call>[1], "ca"> = {}) =>
      call(host.url + path, { ...options, ca: tls.ca }),
    /** What one of the app's functions has reported so far. */
    reports(name: string) {
      const prefix = `information ${name} `;
      const own = lines.filter((line) => line.startsWith(prefix));
      return own.map((line) => JSON.parse(line.slice(prefix.length)));
    },
    async stop() {
      await host.stop();
      await client.close();
      await broker.close();
    },
  };
}
