import { adviceFor } from "../../shared/engine/previews/advice.ts";
import type { ObjectReader } from "../../shared/engine/pipeline.ts";
import { kinds } from "../../shared/kinds.ts";
import { findKind } from "../../shared/model/kind.ts";
import { keyOf, sameKey, type StoredObject } from "../../shared/model/object.ts";
import { formatProblem } from "../../shared/model/problem.ts";
import type { Client, Written } from "../client/client.ts";
import { CLUSTER, kindOf } from "./standalone.ts";

type Reader = Pick<Client, "find" | "list">;

/** How the API ends a list of warnings that does not fit in its headers. */
const OMITTED = /^and (\d+) more warnings$/;

/** A write's warnings, including those that did not fit in the headers, which are recomputed. */
export async function withAllAdvice(client: Reader, written: Written): Promise<string[]> {
  const { object, warnings } = written;
  const omitted = Number(OMITTED.exec(warnings.at(-1) ?? "")?.[1] ?? 0);
  if (omitted === 0) return warnings;

  const advice = await adviceFor(kinds, objectsBesides(object, client), object);
  const lost = advice.map(formatProblem).filter((text) => !warnings.includes(text));
  const rest = omitted - lost.length;
  const more = rest > 0 ? [`and ${rest} more warnings, which "slipway plan" lists`] : [];
  return [...warnings.slice(0, -1), ...lost, ...more];
}

/** The server's other objects. The only referrers that advice looks for are Clusters. */
function objectsBesides(object: StoredObject, client: Reader): ObjectReader {
  return {
    async get(key) {
      const kind = findKind(kinds, key);
      return kind && client.find({ kind, namespace: key.namespace, name: key.name });
    },
    async *referrers(key) {
      const kind = kindOf(CLUSTER);
      for (const cluster of await client.list({ kind, namespace: key.namespace })) {
        const refers = kind.references?.(cluster).some(({ target }) => sameKey(target, key));
        if (refers && !sameKey(keyOf(cluster), keyOf(object))) yield cluster;
      }
    },
  };
}
