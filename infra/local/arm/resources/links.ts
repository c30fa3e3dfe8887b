import { type ArmError, badRequest, retryableError } from "../errors.ts";
import { findMember, membersOf, type Resource, type Root } from "../state/model.ts";
import { rootIdOf, same, subscriptionOf } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";
import { linksOf, typeNamed } from "../types/catalog.ts";
import { canReach } from "./edge-zones.ts";

function invalidReference(user: Resource, id: string): ArmError {
  const message = `${user.id} refers to ${id}, which is missing or in another region or edge zone.`;
  return badRequest("InvalidResourceReference", message);
}

function resolveElsewhere(state: State, root: Root, user: Resource, id: string): Resource {
  const owner = state.root(id);
  const target = findMember(owner, id);
  if (!owner || !target) {
    throw typeNamed(user.type)?.whenLinkIsMissing?.(id) ?? invalidReference(user, id);
  }
  const near =
    owner.envelope.location === root.envelope.location &&
    same(subscriptionOf(id), subscriptionOf(root.id));
  if (!near || !canReach(root, owner)) throw invalidReference(user, id);
  if (target.state === "Succeeded") return target;

  const code = "ReferencedResourceNotProvisioned";
  const message = `${user.id} needs ${target.id}, which is in the ${target.state} state.`;
  throw target.state === "Updating" ? retryableError({ code, message }) : badRequest(code, message);
}

/** Checks the references in a write, and gives each the letter case of its target's id. */
export function resolveLinks(state: State, root: Root, written: Resource[]): void {
  for (const user of written) {
    for (const link of linksOf(user)) {
      const target = same(rootIdOf(link.id), root.id)
        ? findMember(root, link.id)
        : resolveElsewhere(state, root, user, link.id);
      if (!target) throw invalidReference(user, link.id);
      link.id = target.id;
    }
  }
}

/** Why `before` cannot become `after`, or go altogether: something it would lose is in use. */
export function findBlocker(state: State, before: Root, after?: Root): ArmError | undefined {
  const staying = new Set(after && membersOf(after).map(({ id }) => id));
  for (const member of membersOf(before).filter(({ id }) => !staying.has(id))) {
    const user = state.usersOf(member.id).find(({ id }) => !same(rootIdOf(id), before.id));
    const refusal = user && typeNamed(member.type)?.whenInUse?.(member, user);
    if (refusal) return refusal;
    const sibling = after?.children.find((child) =>
      linksOf(child).some(({ id }) => same(id, member.id)),
    );
    if (sibling) return invalidReference(sibling, member.id);
  }
  return undefined;
}
