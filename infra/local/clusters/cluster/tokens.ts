import { textAt } from "../api/object.ts";
import { SECRETS } from "../api/resources.ts";
import type { Store } from "../api/store.ts";

const JOINING_GROUP = "system:bootstrappers:kubeadm:default-node-token";

/** Whether a token can sign cluster-info, sign in, and have a kubelet's certificate approved. */
export function acceptsToken(store: Store, token: string, now: number): boolean {
  const [id, key] = token.split(".");
  const secret = store.get(SECRETS, `bootstrap-token-${id}`, "kube-system");
  const field = (name: string): string =>
    Buffer.from(textAt(secret, `data.${name}`), "base64").toString();
  return (
    textAt(secret, "type") === "bootstrap.kubernetes.io/token" &&
    field("token-id") === id &&
    field("token-secret") === key &&
    field("usage-bootstrap-signing") === "true" &&
    field("usage-bootstrap-authentication") === "true" &&
    field("auth-extra-groups").split(",").includes(JOINING_GROUP) &&
    (field("expiration") === "" || Date.parse(field("expiration")) > now)
  );
}
