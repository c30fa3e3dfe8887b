import { fieldAt } from "../model/json/json-values.ts";
import type { StoredObject } from "../model/object.ts";
import type { KindCall } from "./routes/route.ts";

/**
 * Completes the statuses in an answer, for Helm and Flux. It works on the finished answer, so that no
 * route can forget it, a write cannot store it, and a Table or a watch's polls never pay for it.
 */
export async function withServedStatus(call: KindCall, answer: Response): Promise<Response> {
  const { kind } = call.target;
  if (!("job" in kind) || !answer.ok) return answer;
  // A watch has a document on each line, and any other answer is one line.
  const lines = (await answer.text()).split("\n");
  const documents = lines.map((line): unknown => (line ? JSON.parse(line) : undefined));
  const objects = documents.flatMap(candidatesIn).filter((each) => isWhole(each, kind.kind));
  const served = await call.serveStatus(objects);
  if (served.every((each, index) => each === objects[index])) {
    return new Response(lines.join("\n"), answer);
  }
  for (const [index, object] of objects.entries()) Object.assign(object, served[index]);
  return new Response(documents.map((each) => JSON.stringify(each)).join("\n"), answer);
}

/** An object, a list's items, or the object of a watch's event. */
function candidatesIn(document: unknown): unknown[] {
  return [document, fieldAt(document, ["items"]), fieldAt(document, ["object"])].flat();
}

/** A bookmark names the kind too, but has no generation. */
function isWhole(candidate: unknown, kind: string): candidate is StoredObject {
  return (
    fieldAt(candidate, ["kind"]) === kind &&
    fieldAt(candidate, ["metadata", "generation"]) !== undefined
  );
}
