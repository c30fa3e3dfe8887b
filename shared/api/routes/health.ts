/** Flux asks for `/livez/ping` to learn whether the server has flow control, which this one has not. */
export const LIVENESS = ["/healthz", "/livez", "/livez/ping"];
export const READINESS = "/readyz";
