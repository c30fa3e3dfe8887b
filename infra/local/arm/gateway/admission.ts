import { gatewayError } from "../errors.ts";

const OLDEST_API_VERSION = "2016-04-01";
export const NEWEST_API_VERSION = "2026-05-01";

const GUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export function decodePath({ pathname }: URL): string {
  try {
    // An encoded slash stays encoded: it is part of a name, and no name may have one.
    const segments = pathname.split("/").filter(Boolean);
    return segments.map((part) => `/${decodeURIComponent(part).replaceAll("/", "%2F")}`).join("");
  } catch {
    throw gatewayError(400, "InvalidRequestUri", `${pathname} is not a well-formed path.`);
  }
}

export function requireSubscription(path: string): string {
  const [, subscription] = /^\/subscriptions\/([^/]+)/i.exec(path) ?? [];
  if (!subscription) {
    throw gatewayError(404, "MissingSubscription", `${path} does not name a subscription.`);
  }
  if (!GUID.test(subscription)) {
    const message = `The subscription id '${subscription}' is not a GUID.`;
    throw gatewayError(400, "InvalidSubscriptionId", message);
  }
  return subscription;
}

export function requireApiVersion({ searchParams }: URL): string {
  const version = searchParams.getAll("api-version").join();
  if (!version) {
    throw gatewayError(400, "MissingApiVersionParameter", "The query needs an api-version.");
  }
  const [, date = ""] = /^(\d{4}-\d\d-\d\d)(-preview)?$/.exec(version) ?? [];
  if (date >= OLDEST_API_VERSION && date <= NEWEST_API_VERSION) return version;
  const range = `${OLDEST_API_VERSION} to ${NEWEST_API_VERSION}`;
  const message = `The api-version '${version}' is not one date from ${range}.`;
  throw gatewayError(400, "InvalidApiVersionParameter", message);
}
