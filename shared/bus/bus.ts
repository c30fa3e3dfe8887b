export interface SendOptions {
  /** Delivers the message at this time, not before. */
  at?: number | undefined;
  correlationId?: string | undefined;
}

/** The part of Service Bus that Slipway sends through. The Functions host does the receiving. */
export interface Bus {
  send(queue: string, body: object, sending?: SendOptions): Promise<void>;
}
