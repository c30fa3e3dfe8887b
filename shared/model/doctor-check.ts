/** One finding of `slipway doctor`. */
export interface Check {
  /** What was looked at, such as `queue vnet`. */
  name: string;
  result: "ok" | "warning" | "failed";
  message: string;
  /** What to do about it. Every result but `ok` has one. */
  fix?: string;
}

/** Limits the check of Azure access to an identity or subscription, even one that is unused. */
export interface Focus {
  identity?: { namespace: string; name: string } | undefined;
  subscription?: string | undefined;
  /** Only this Cluster's access is checked, for what it would do if it were not observe-only. */
  cluster?: { namespace: string; name: string } | undefined;
  /** With `cluster`: it also fails unless machines are on for that Cluster. */
  machines?: boolean | undefined;
}

export function ok(name: string, message: string): Check {
  return { name, result: "ok", message };
}

export function warning(name: string, message: string, fix: string): Check {
  return { name, result: "warning", message, fix };
}

export function failed(name: string, message: string, fix: string): Check {
  return { name, result: "failed", message, fix };
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function someOf(names: string[], most = 3): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(", ") + rest;
}
