import { textMap } from "../fields.ts";
import { parseObject } from "../json/parse-object.ts";

/** Where CAPZ notes the additional tags that it has set, on the object that stands for a resource. */
export const CAPZ_TAGS = "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags";

/** With no valid record of who set a tag, it counts as someone else's. */
export function capzTagsIn(annotations: Record<string, string> = {}): Record<string, string> {
  return textMap.safeParse(parseObject(annotations[CAPZ_TAGS])).data ?? {};
}
