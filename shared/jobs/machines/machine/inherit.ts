import { z } from "zod";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { Metadata } from "../../../model/object.ts";
import { INHERITED } from "./labels.ts";

export type Texts = Readonly<Record<string, string>>;

export interface LabelsAndAnnotations {
  labels?: Texts | undefined;
  annotations?: Texts | undefined;
}

const keys = z.array(z.string()).catch([]);

/** Sets an owner's labels and annotations, removes those that it no longer gives, and keeps others'. */
export function inheriting<M extends Metadata>(metadata: M, given: LabelsAndAnnotations): M {
  const { labels = {}, annotations = {} } = given;
  const before = parseObject(metadata.annotations?.[INHERITED]);
  const record = {
    labels: Object.keys(labels).toSorted(),
    annotations: Object.keys(annotations).toSorted(),
  };
  return {
    ...metadata,
    labels: { ...without(metadata.labels, keys.parse(before?.["labels"])), ...labels },
    annotations: {
      ...without(metadata.annotations, keys.parse(before?.["annotations"])),
      ...annotations,
      [INHERITED]: JSON.stringify(record),
    },
  };
}

/** Slipway's own annotations are instructions for one object, and mean nothing on its children. */
export function withoutSlipways(annotations: Texts = {}): Texts {
  return filterKeys(annotations, (key) => !/(^|\.)slipway\.dev\//.test(key));
}

export function filterKeys(texts: Texts, keeps: (key: string) => boolean): Texts {
  return Object.fromEntries(Object.entries(texts).filter(([key]) => keeps(key)));
}

function without(texts: Texts | undefined, removed: string[]): Texts {
  return filterKeys(texts ?? {}, (key) => !removed.includes(key));
}
