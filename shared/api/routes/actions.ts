import type { Kind } from "../../model/kind.ts";
import { actionCall, actionsOf } from "../action-call.ts";
import { readBody, readJson, type Formats } from "../bodies/body.ts";
import { writeOptionsOf } from "../query.ts";
import { json } from "../responses.ts";
import type { Operation, Routes } from "./route.ts";
import { accepted } from "../status.ts";

const JSON_ONLY: Formats = new Map([["application/json", readJson]]);

function operationOf(name: string): Operation {
  return {
    role: "operator",
    parameters: ["dryRun"],
    async handle({ writes, target, request, query }) {
      const options = writeOptionsOf(query);
      const call = actionCall(target, name, await readBody(request, JSON_ONLY, { optional: true }));
      const { message, request: id } = await writes.act(target, call, options);
      const text = options.dryRun ? `${message} (dry run)` : message;
      return json({ ...accepted(text), details: { request: id } }, 202);
    },
  };
}

export function actionRoutes(kind: Kind): Routes {
  return Object.fromEntries(
    actionsOf(kind).map(([name]) => [`/:name/${name}`, { POST: operationOf(name) }]),
  );
}
