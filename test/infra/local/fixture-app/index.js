// A function app that shows the tests what its host does. It reports through its log.
import { existsSync } from "node:fs";
import { app } from "@azure/functions";

if (existsSync(process.env.FIXTURE_BROKEN_IF ?? "")) throw new Error("the fixture is broken");

const report = (context, event) => context.log(JSON.stringify({ pid: process.pid, ...event }));
const forever = () => new Promise(() => {});

app.http("echo", {
  route: "{*path}",
  methods: ["GET", "POST"],
  handler: async (request) => ({
    status: 201,
    headers: [
      ["Warning", '299 - "first"'],
      ["Warning", '299 - "second"'],
    ],
    cookies: [
      { name: "a", value: "1", httpOnly: true, sameSite: "Strict" },
      { name: "b", value: "2", path: "/", maxAge: 60 },
    ],
    jsonBody: {
      pid: process.pid,
      path: request.params.path,
      labels: request.query.getAll("label"),
      caller: request.headers.get("x-caller"),
      encoding: request.headers.get("transfer-encoding"),
      body: await request.text(),
    },
  }),
});

app.http("misbehave", {
  route: "misbehave/{how}",
  handler(request, context) {
    if (request.params.how === "throw") throw new Error("a private detail");
    report(context, { hanging: true });
    return forever();
  },
});

app.http("environment", { handler: () => ({ jsonBody: process.env }) });

let running = 0;

app.serviceBusQueue("work", {
  queueName: "%FIXTURE_QUEUE%",
  connection: "SLIPWAY_BUS",
  async handler(body, context) {
    const { deliveryCount } = context.triggerMetadata;
    report(context, { body, running: ++running, ...context.triggerMetadata });
    try {
      if (deliveryCount <= body.hangs) await forever();
      if (deliveryCount <= body.failures) throw new Error("not this time");
      if (body.takes) await new Promise((resolve) => setTimeout(resolve, body.takes));
    } finally {
      running--;
    }
  },
});

app.timer("tick", {
  schedule: "%SLIPWAY_TIMER_SCHEDULE%",
  handler: (timer, context) => report(context, { tick: Date.now(), isPastDue: timer.isPastDue }),
});
