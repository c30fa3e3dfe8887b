import type { HttpRequest, HttpResponseInit } from "@azure/functions";
import { createApi } from "../../shared/api/api.ts";
import { answerConsole, type ConsoleFiles } from "../../shared/console/answer.ts";
import { slipway } from "../app.ts";

/** The build puts the files here, as text. */
declare const CONSOLE_FILES: ConsoleFiles;

const api = createApi(slipway.apiOptions);

export async function answer({
  url,
  method,
  headers,
  body,
}: HttpRequest): Promise<HttpResponseInit> {
  const request = new Request(url, { method, headers: [...headers], body, duplex: "half" });
  const response = answerConsole(request, () => CONSOLE_FILES) ?? (await api.fetch(request));
  const bytes = await response.arrayBuffer();
  return {
    status: response.status,
    headers: [...response.headers],
    body: bytes.byteLength > 0 ? bytes : undefined,
  };
}
