import type { NetworkUser } from "../../azure/identity/required-actions.ts";
import { credentialsOf, secretKey } from "./credentials.ts";
import { infrastructureKind } from "./kind.ts";
import { planInputOf } from "./source.ts";

export const infrastructureUser: NetworkUser = {
  kind: infrastructureKind,
  credentialsKey: secretKey,

  async access(object, objects) {
    const credentials = await credentialsOf(objects, object);
    return { ...credentials, group: planInputOf(object, credentials.subscription).shoot };
  },
};
