import { textAt } from "../model/json/json-values.ts";
import { parseObject } from "../model/json/parse-object.ts";
import { guardedHttp } from "./guarded-http.ts";
import { type Outbound, OutboundError, type Tls } from "./outbound.ts";

/** A service that says which addresses are to be reached somewhere else. */
export interface AddressMap {
  url: string;
  /** Its authority, if that is not a public one. */
  ca?: string | undefined;
}

export interface Mapping {
  /** `HOST:PORT`. */
  to: string;
  /** To ask for there, and to expect in the certificate. */
  serverName: string;
}

type LookUp = (address: URL, signal: AbortSignal) => Promise<Mapping | undefined>;

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1])$/;

/** The operator chose the map, so neither it nor the places that it names need the address guard. */
const UNRESTRICTED = { allowLoopback: true, allowed: undefined };

/** The look-up throws OutboundError if the map gives no answer: the address may be a mapped one. */
export function lookUpIn(map: AddressMap): LookUp {
  const send = guardedHttp(UNRESTRICTED);
  return async ({ protocol, hostname: host, port }, signal) => {
    if (LOOPBACK.test(host)) return undefined;
    const url = new URL(map.url);
    url.search = new URLSearchParams({
      host,
      port: port || (protocol === "http:" ? "80" : "443"),
    }).toString();
    const { status, body } = await send({
      method: "GET",
      url,
      headers: {},
      tls: { ca: map.ca },
      signal,
    });
    const answer = parseObject(body);
    if (status !== 200 || !answer) {
      throw new OutboundError(
        "Unreachable",
        `cannot look up ${host}: the address map answered with ${status}`,
      );
    }
    const [to, serverName] = [textAt(answer, "to"), textAt(answer, "serverName")];
    return to && serverName ? { to, serverName } : undefined;
  };
}

/** An address that the map knows is never resolved or dialled. Any other goes to `direct`. */
export function withAddressMap(map: AddressMap, direct: Outbound): Outbound {
  const lookUp = lookUpIn(map);
  const send = guardedHttp(UNRESTRICTED);
  return async (request) => {
    const { through } = request;
    const { url } = through ?? request;
    const mapping = await lookUp(url, request.signal);
    if (!mapping) return direct(request);
    try {
      return await send(
        through ? { ...request, through: moved(through, mapping) } : moved(request, mapping),
      );
    } catch (error) {
      if (!(error instanceof OutboundError)) throw error;
      throw new OutboundError(error.reason, error.message.replaceAll(mapping.to, url.host));
    }
  };
}

function moved<T extends { url: URL; tls: Tls }>(target: T, { to, serverName }: Mapping): T {
  const url = new URL(target.url);
  url.host = to;
  return { ...target, url, tls: { ...target.tls, serverName } };
}
