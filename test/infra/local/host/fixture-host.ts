import { ServiceBusClient } from "@azure/service-bus";
import { startBroker } from "../../../../infra/local/broker/broker.ts";
import { createCertificates } from "../../../../infra/local/certificates.ts";
import { startHost } from "../../../../infra/local/host/host.ts";
import { fixtureApp } from "../fixture-app/app.ts";
import { call } from "../https.ts";

interface Setup {
  workers?: number;
  lockDuration?: number;
  settings?: Record<string, string>;
  hostJson?: string;
}

export type FixtureHost = Awaited<ReturnType<typeof openFixtureHost>>;

/** A host and a broker for the fixture app. Its workers start with `start()`. */
export async function openFixtureHost(setup: Setup = {}) {
  const { workers = 1, lockDuration, settings, hostJson = fixtureApp.hostJson } = setup;
  const tls = await createCertificates();
  const broker = await startBroker({ port: 0, lockDuration, queues: ["work"] });
  const client = new ServiceBusClient(broker.connectionString);
  const lines: string[] = [];
  const host = await startHost({ port: 0, tls, log: (_source, line) => lines.push(line) });
  const environment = {
    SLIPWAY_BUS: broker.connectionString,
    SLIPWAY_TIMER_SCHEDULE: "* * * * * *",
    FIXTURE_QUEUE: "work",
    ...settings,
  };
  return {
    host,
    broker,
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
