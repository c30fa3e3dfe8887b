import { app } from "@azure/functions";
import { slipway } from "../app.ts";

app.timer("timer", {
  schedule: process.env["SLIPWAY_TIMER_SCHEDULE"] || "0 * * * * *",
  // The due times are in the table, so a missed tick needs no record of its own.
  useMonitor: false,
  handler: () => slipway.engine.sweep(),
});
