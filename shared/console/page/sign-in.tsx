import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { pastedToken } from "../model/address.ts";
import { Heading } from "./heading.tsx";
import { Notice } from "./parts.tsx";

interface Props {
  refusal: string | undefined;
  onToken: (token: string) => void;
}

export function SignIn({ refusal, onToken }: Props): VNode {
  const [pasted, setPasted] = useState("");
  const [mistake, setMistake] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    const token = pastedToken(pasted);
    if (token) onToken(token);
    else setMistake("That is not a token: it is empty, or has characters outside ASCII.");
  };
  const problem = mistake || (refusal && `Slipway refused the token: ${refusal}. Paste another.`);
  return (
    <div class="sign-in">
      <Heading title="Sign in" />
      {problem && <Notice tone="bad">{problem}</Notice>}
      <form class="panel" onSubmit={submit}>
        <label>
          Bearer token
          <input
            type="password"
            autocomplete="off"
            value={pasted}
            onInput={(event) => setPasted(event.currentTarget.value)}
          />
        </label>
        <button class="primary">Sign in</button>
        <p class="muted">It is kept for this tab only, and sent only to {location.host}.</p>
      </form>
      <h2>On Azure</h2>
      <p>Ask for a token for Slipway's app registration, and paste what this prints:</p>
      <pre>az account get-access-token --resource api://YOUR-APP --query accessToken -o tsv</pre>
      <h2>On your machine</h2>
      <p>
        Open the link that <code>slipway serve</code> prints, which signs you in.
      </p>
    </div>
  );
}
