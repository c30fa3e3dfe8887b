import { app, type HttpRequest, type HttpResponseInit } from "@azure/functions";
import { answerConsole, type ConsoleFiles } from "../../shared/console/answer.ts";
import { slipway } from "../app.ts";

/** The build puts the files here, as text. */
declare const CONSOLE_FILES: ConsoleFiles;

app.http("api", {
  route: "{*path}",
  methods: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
  // The API checks bearer tokens itself, which is what kubectl can send.
  authLevel: "anonymous",
  async handler({ url, method, headers, body }: HttpRequest): Promise<HttpResponseInit> {
    const request = new Request(url, { method, headers: [...headers], body, duplex: "half" });
    const response =
      answerConsole(request, () => CONSOLE_FILES) ?? (await slipway.api.fetch(request));
    const bytes = await response.arrayBuffer();
    return {
      status: response.status,
      headers: [...response.headers],
      body: bytes.byteLength > 0 ? bytes : undefined,
    };
  },
});
