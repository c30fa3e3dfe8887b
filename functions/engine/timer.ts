import { app } from "@azure/functions";
import { settings, slipway } from "../app.ts";

app.timer("timer", {
  schedule: settings.timerSchedule,
  // The due times are in the table, so a missed tick needs no record of its own.
  useMonitor: false,
  handler: () => slipway.engine.sweep(),
});
