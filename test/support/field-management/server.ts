import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { CHANGED_BY } from "../../../shared/model/annotations.ts";
import { canonicalJson } from "../../../shared/model/json/canonical-json.ts";
import type { StoredObject } from "../../../shared/model/object.ts";
import type { Write } from "./steps.ts";

/** Slipway or a kube-apiserver, for the length of the current test. */
export class Server {
  private readonly agent = new Agent({ keepAlive: true });

  constructor(private readonly access: { server: string; ca: string; token: string }) {
    onTestFinished(() => this.agent.destroy());
  }

  async get(path: string) {
    return (await this.send(path, { method: "GET", type: "", suffix: "", body: undefined })).body;
  }

  async send(path: string, { method, type, suffix, body }: Write) {
    const { server, ca, token } = this.access;
    const headers = { authorization: `Bearer ${token}`, "content-type": type };
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      request(server + path + suffix, { method, headers, ca, agent: this.agent }, resolve)
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    return { code: reply.statusCode!, body: JSON.parse(await text(reply)) };
  }
}

/** All that two servers should agree on: not ids, times, or the annotation that Slipway adds. */
export function comparable({ metadata, ...content }: StoredObject) {
  const { labels, finalizers, ownerReferences, managedFields = [] } = metadata;
  const { [CHANGED_BY]: _, ...annotations } = metadata.annotations ?? {};
  const owners = managedFields.map(({ time: _time, fieldsV1, ...owner }) => [
    canonicalJson(owner),
    fieldsV1,
  ]);
  const shown = { labels, annotations, finalizers, ownerReferences };
  return { ...content, metadata: shown, owners: Object.fromEntries(owners) };
}
