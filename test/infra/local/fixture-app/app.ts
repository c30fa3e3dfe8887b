import { fileURLToPath } from "node:url";

export const fixtureApp = {
  main: fileURLToPath(new URL("index.js", import.meta.url)),
  hostJson: fileURLToPath(new URL("host.json", import.meta.url)),
};
