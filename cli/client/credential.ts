import { readFile } from "node:fs/promises";
import { type Clock, MINUTE, systemClock } from "../../shared/runtime/clock.ts";
import { CliError, failWith } from "../errors.ts";
import { decode } from "../manifests/decode.ts";

/** Covers a slow request, and a server whose clock is ahead. */
const RENEW_BEFORE = MINUTE;

/** Both as PEM. */
export interface ClientCertificate {
  cert: string;
  key: string;
}

export interface Issued {
  /** Empty if a plugin gave only a certificate. */
  token: string;
  certificate?: ClientCertificate | undefined;
  expiresAt?: number | undefined;
}

/** A renewable token. Requests made together share one sign-in. */
export class Credential {
  private held: (Issued & { renewAt: number }) | undefined;
  private pending: Promise<string> | undefined;

  constructor(
    private readonly issue: () => Promise<Issued>,
    private readonly clock: Clock = systemClock,
  ) {}

  async token(): Promise<string> {
    if (this.held && this.clock.now() < this.held.renewAt) return this.held.token;
    this.pending ??= this.renew().finally(() => (this.pending = undefined));
    return this.pending;
  }

  /** The one that came with the latest token. */
  get certificate(): ClientCertificate | undefined {
    return this.held?.certificate;
  }

  /** The server refused this token. Another request may have replaced it already. */
  discard(token: string): void {
    if (this.held?.token === token) this.held = undefined;
  }

  private async renew(): Promise<string> {
    const issued = await this.issue().catch((error: unknown) => {
      // An early renewal that fails need not end a long wait.
      if (this.held && this.clock.now() < (this.held.expiresAt ?? 0)) return this.held;
      throw error;
    });
    const { token, expiresAt = Infinity } = issued;
    // A plugin may hand back its cached token until the last moment, so ask at halving intervals.
    const margin = Math.min(RENEW_BEFORE, (expiresAt - this.clock.now()) / 2);
    this.held = { ...issued, expiresAt, renewAt: expiresAt - margin };
    return token;
  }
}

/** Whoever keeps the file replaces the token in it, so it is read again every minute or so. */
export async function readTokenFile(file: string, kubeconfig: string): Promise<Issued> {
  const bytes = await readFile(file).catch(failWith(`${kubeconfig}: cannot read its tokenFile`));
  const decoded = decode(bytes);
  const token = checkedToken("text" in decoded ? decoded.text : "", file);
  return { token, expiresAt: Date.now() + 2 * MINUTE };
}

/** The message never quotes the text, which may be a secret of another kind. */
export function checkedToken(text: string, source: string): string {
  const token = text.trim();
  if (/^[ -~]+$/.test(token)) return token;
  throw new CliError(`${source} holds no token: expected one line of ASCII`);
}
