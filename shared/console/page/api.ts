import type { EventRecord } from "../../model/history.ts";

const PAGE_SIZE = 500;
const TIMEOUT = 30_000;
export const AS_TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io";

export class ApiError extends Error {
  /** The code is 0 when no answer came. */
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, String(error));
}

/** The public HTTP API, on the origin that served the page. */
export class Api {
  private skew = 0;

  constructor(
    private readonly token: string,
    private readonly onUnauthorized: (message: string) => void,
  ) {}

  /** By the server's clock, which wrote every time that is shown. */
  now(): number {
    return Date.now() + this.skew;
  }

  get<T>(path: string, signal: AbortSignal, accept = "application/json"): Promise<T> {
    return this.send(path, { method: "GET", signal }, { accept });
  }

  /** Leaves out the events of an earlier object of the same name, which stay for a while. */
  async events(path: string, uid: string, signal: AbortSignal): Promise<EventRecord[]> {
    const { items } = await this.get<{ items: EventRecord[] }>(`${path}/events`, signal);
    return items.filter((event) => event.uid === uid);
  }

  post(path: string, body?: object): Promise<{ message: string }> {
    const init = { method: "POST", body: body && JSON.stringify(body) };
    return this.send(path, init, { "content-type": "application/json" });
  }

  async pages<T>(path: string, signal: AbortSignal, accept?: string): Promise<T[]> {
    const url = new URL(path, location.origin);
    url.searchParams.set("limit", String(PAGE_SIZE));
    const pages: T[] = [];
    for (;;) {
      type Page = T & { metadata: { continue?: string } };
      const page = await this.get<Page>(url.pathname + url.search, signal, accept);
      pages.push(page);
      if (!page.metadata.continue) return pages;
      url.searchParams.set("continue", page.metadata.continue);
    }
  }

  private async send<T>(path: string, init: RequestInit, headers: object): Promise<T> {
    const response = await fetch(path, {
      ...init,
      headers: { ...headers, authorization: `Bearer ${this.token}` },
      signal: AbortSignal.any([
        AbortSignal.timeout(TIMEOUT),
        ...(init.signal ? [init.signal] : []),
      ]),
      cache: "no-store",
      redirect: "error",
    }).catch(() => {
      throw new ApiError(0, "Slipway does not answer");
    });
    const skew = Date.parse(response.headers.get("date") ?? "") - Date.now();
    // The header has whole seconds, so a small difference is only rounding.
    this.skew = Math.abs(skew) > 2000 ? skew : 0;

    const body = (await response.json().catch(() => undefined)) as { message?: string } | undefined;
    if (response.ok && body) return body as T;
    const message = body?.message ?? `the answer (HTTP ${response.status}) is not the API's`;
    // The first refusal cancels the other requests, and they must not replace its reason.
    if (response.status === 401 && !init.signal?.aborted) this.onUnauthorized(message);
    throw new ApiError(response.status, message);
  }
}
