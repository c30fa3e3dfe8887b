import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { fleetLink } from "../model/address.ts";
import type { Target } from "../model/kinds.ts";
import type { Live } from "./live.ts";
import { Badge, Notice } from "./parts.tsx";

interface Props {
  title: string;
  target?: Target;
  live?: Live<unknown>;
  children?: ComponentChildren;
}

/** The top of every view: what it is about, and how fresh that is. */
export function Heading({ title, target, live, children }: Props): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // No page loads, so moving the focus tells screen reader and keyboard users of the new view.
  useLayoutEffect(() => {
    document.title = `${title} · Slipway`;
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [title]);
  return (
    <div class="heading">
      {target && (
        <p class="crumbs">
          <a href={fleetLink({ namespace: target.namespace })}>{target.namespace}</a> /{" "}
          {target.kind}
        </p>
      )}
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {children}
      {live && <Freshness live={live} />}
    </div>
  );
}

function Freshness({ live: { readAt, error, refresh } }: { live: Live<unknown> }): VNode {
  return (
    <span class="freshness">
      {readAt && error && <Badge tone="warn" word="Stale" />}
      {readAt && `Read at ${readAt.toLocaleTimeString()}`}
      <button onClick={refresh}>Refresh</button>
    </span>
  );
}

/** Why there is nothing to show, or why what is shown may be out of date. */
export function ReadStatus({ live: { data, error } }: { live: Live<unknown> }): VNode | null {
  if (!error) return data ? null : <p class="empty">Loading…</p>;
  if (error.code === 404)
    return <Notice tone="warn">{error.message}. It may have been deleted.</Notice>;
  if (error.code >= 400 && error.code <= 403)
    return <Notice tone="bad">Refused: {error.message}.</Notice>;
  return (
    <Notice tone="warn">
      {error.message}. {data ? "This is what was last read. " : ""}The console keeps trying.
    </Notice>
  );
}
