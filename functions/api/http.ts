import { app, type HttpRequest, type HttpResponseInit } from "@azure/functions";
import { slipway } from "../app.ts";

app.http("api", {
  route: "{*path}",
  methods: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
  // The API checks bearer tokens itself, which is what kubectl can send.
  authLevel: "anonymous",
  async handler({ url, method, headers, body }: HttpRequest): Promise<HttpResponseInit> {
    const request = new Request(url, { method, headers: [...headers], body, duplex: "half" });
    const response = await slipway.api.fetch(request);
    const bytes = await response.arrayBuffer();
    return {
      status: response.status,
      headers: [...response.headers],
      body: bytes.byteLength > 0 ? bytes : undefined,
    };
  },
});
