import { StatusError } from "../status.ts";

/** Each role may do all that those before it may. */
const ROLES = ["reader", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

interface Grant {
  role: Role;
  /** Absent for every namespace. */
  namespace: string | undefined;
}

/** Who is making a request, and what they may do. */
export class Caller {
  private readonly grants: Grant[];

  /** Roles are written `admin` or `admin:team-a`. Any other value is another application's. */
  constructor(
    readonly name: string,
    roles: readonly string[],
    private readonly limits: { withoutSecrets?: boolean } = {},
  ) {
    this.grants = roles.flatMap((text) => {
      const [, word, namespace] = /^([a-z]+)(?::(.+))?$/.exec(text.toLowerCase()) ?? [];
      const role = ROLES.find((known) => known === word);
      return role ? { role, namespace } : [];
    });
  }

  /** The roles as text, without those of other applications. */
  get roles(): string[] {
    return this.grants.map(({ role, namespace }) => (namespace ? `${role}:${namespace}` : role));
  }

  /** The empty namespace stands for all of them, and so takes a role that is not limited. */
  is(role: Role, namespace: string): boolean {
    return this.grants.some(
      (grant) =>
        ROLES.indexOf(grant.role) >= ROLES.indexOf(role) &&
        (grant.namespace ?? namespace) === namespace,
    );
  }

  /** Whether it has the role in at least one namespace. */
  isSomewhere(role: Role): boolean {
    return this.grants.some(({ namespace = "" }) => this.is(role, namespace));
  }

  mayReadSecrets(namespace: string): boolean {
    return !this.limits.withoutSecrets && this.is("admin", namespace);
  }

  require(role: Role, namespace: string, why = "this"): void {
    const refusal = this.refusal(role, namespace, why);
    if (refusal) throw new StatusError("Forbidden", refusal);
  }

  /** Why `require` would refuse, if it would. */
  refusal(role: Role, namespace: string, why = "this"): string | undefined {
    if (this.is(role, namespace)) return undefined;
    const where = namespace ? `in namespace ${JSON.stringify(namespace)}` : "for all namespaces";
    return `${why} takes the ${role} role ${where}, which ${this.name} does not have`;
  }
}
