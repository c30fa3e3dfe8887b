import { useEffect, useState } from "preact/hooks";
import { tokenFromLink, pastedToken } from "../model/address.ts";

const KEY = "slipway.token.v1";

export interface Session {
  token: string | undefined;
  /** Why the last token was dropped, if the user did not ask for that. */
  refusal?: string | undefined;
}

interface Controls extends Session {
  fragment: string;
  signIn: (token: string) => void;
  signOut: (refusal?: string) => void;
  /** Changes the address without adding to the history, as typing in a filter should. */
  replace: (fragment: string) => void;
}

/** The token and the address, kept together because a link can bring a token. */
export function useSession(): Controls {
  const [session, setSession] = useState<Session>(() => ({ token: takeFromLink() ?? stored() }));
  const [fragment, setFragment] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => {
      const token = takeFromLink();
      if (token) setSession({ token });
      setFragment(location.hash);
    };
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return {
    ...session,
    fragment,
    signIn(token) {
      store(token);
      setSession({ token });
    },
    signOut(refusal) {
      store(undefined);
      setSession({ token: undefined, refusal });
    },
    replace(next) {
      history.replaceState(null, "", next);
      setFragment(next);
    },
  };
}

function takeFromLink(): string | undefined {
  const handed = tokenFromLink(location.hash);
  if (handed === undefined) return undefined;
  history.replaceState(null, "", "#/");
  const token = pastedToken(handed);
  if (token) store(token);
  return token;
}

function stored(): string | undefined {
  try {
    return sessionStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

function store(token: string | undefined): void {
  try {
    if (token === undefined) sessionStorage.removeItem(KEY);
    else sessionStorage.setItem(KEY, token);
  } catch {
    // A browser may forbid storage, and then the token lasts until a reload.
  }
}
