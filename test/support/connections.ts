/** Settings that pass the start-up checks, for an app whose tables and bus are handed to it. */
export const UNUSED_CONNECTIONS = {
  SLIPWAY_TABLES: "TableEndpoint=http://127.0.0.1:9/unused",
  SLIPWAY_BUS: "Endpoint=sb://127.0.0.1:9;SharedAccessKeyName=unused;SharedAccessKey=unused",
};
