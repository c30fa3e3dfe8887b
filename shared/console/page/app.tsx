import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { fleetLink, placeOf } from "../model/address.ts";
import { Api } from "./api.ts";
import { ClusterView } from "./cluster/view.tsx";
import { FleetView } from "./fleet/view.tsx";
import { Heading } from "./heading.tsx";
import { RolloutView } from "./rollout/view.tsx";
import { useSession } from "./session.ts";
import { SignIn } from "./sign-in.tsx";
import { Suspension } from "./suspension.tsx";

export function App(): VNode {
  const { token, refusal, fragment, signIn, signOut, replace } = useSession();
  const api = useMemo(() => (token ? new Api(token, signOut) : undefined), [token]);
  const place = placeOf(fragment);
  // The link to the fleet keeps the filters, including the namespace that a limited role needs.
  const fleet = useRef(fleetLink());
  if (place.view === "fleet") fleet.current = fleetLink(place.filters, place.page);

  const view = (): VNode => {
    if (!api) return <SignIn refusal={refusal} onToken={signIn} />;
    if (place.view === "fleet") return <FleetView api={api} {...place} replace={replace} />;
    if (place.view === "unknown") return <Heading title="There is no such page" />;
    const View = place.target.kind === "Rollout" ? RolloutView : ClusterView;
    return <View key={fragment} api={api} target={place.target} />;
  };

  return (
    <>
      <header class="bar">
        <span class="brand">
          <svg viewBox="0 0 24 24" width="22" height="22" aria-hidden="true">
            <rect width="24" height="24" rx="6" />
            <path d="M4 14l16 5M7 8l12 3.7-3 2.8-8-2.5z" />
          </svg>
          Slipway
        </span>
        {api && (
          <nav aria-label="Console">
            <a href={fleet.current} aria-current={place.view === "fleet" ? "page" : undefined}>
              Fleet
            </a>
          </nav>
        )}
        <span class="host">{location.host}</span>
        {api && <button onClick={() => signOut()}>Sign out</button>}
      </header>
      <main key={token}>
        {api && <Suspension api={api} />}
        {view()}
      </main>
    </>
  );
}
