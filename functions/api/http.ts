import { app } from "@azure/functions";

app.http("api", {
  route: "{*path}",
  methods: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
  // The API checks bearer tokens itself, which is what kubectl can send.
  authLevel: "anonymous",
  // On Azure each queue function has instances of its own, which never need the API.
  handler: async (request) => (await import("./answer.ts")).answer(request),
});
