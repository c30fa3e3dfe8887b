import manifest from "../../../package.json" with { type: "json" };

/** Clients read this as a release of Kubernetes, so it names the one whose protocol is spoken. */
export const SERVER_VERSION = {
  major: "1",
  minor: "34",
  gitVersion: `v1.34.0+slipway-${manifest.version}`,
};
