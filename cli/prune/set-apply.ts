import type { StoredObject } from "../../shared/model/object.ts";
import { labelOf, type Drafts } from "../apply/drafts.ts";
import type { WaitOptions } from "../apply/follow.ts";
import type { Write } from "../apply/review.ts";
import type { Applied } from "../apply/store.ts";
import { beingDeleted } from "../apply/watch.ts";
import type { Client, Found } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { remove } from "../delete/remove.ts";
import { CliError } from "../errors.ts";
import type { Terminal } from "../terminal.ts";
import { ApplySet, PART_OF } from "./apply-set.ts";
import { whyNotOurs } from "./decide.ts";
import type { SetOptions } from "./flags.ts";
import { droppedFrom, withFiles } from "./inventory.ts";
import { doubtsAbout, requireNotInFiles, requirePrunable } from "./refusals.ts";
import { idAt, survey, type FileObject } from "./survey.ts";

// Two applies need no lock, and so a crash leaves none behind. An object is deleted at a
// resourceVersion that was read before the set was seen to be unchanged. An apply that brings it
// back changes the set, and then the object. So that deletion fails, or that apply sees it and fails.

/** Makes the write of an object that has come back change it, even if its manifest is the same. */
const RETURNED = "applyset.slipway.dev/returned-at";

/** A status write can come between a read and the deletion. */
const ATTEMPTS = 8;

/** One apply of a named set: `begin`, the caller's own writes and wait, and then `finish`. */
export class SetApply {
  private constructor(
    private readonly client: Client,
    private readonly set: ApplySet,
    private readonly files: FileObject[],
    private readonly terminal: Terminal,
  ) {}

  /** Refuses what cannot be pruned, and records the files. Gives the writes that also join the set. */
  static async begin(
    client: Client,
    options: SetOptions,
    { input, writes }: { input: Drafts; writes: Write[] },
    terminal: Terminal,
  ): Promise<{ setApply: SetApply; writes: Write[] }> {
    const set = await ApplySet.read(client, options);
    requireNotInFiles(set, input);
    const files = writes.filter(({ draft }) => draft);
    if (options.prunes) {
      const dropped = await survey(client, set, files);
      requirePrunable(doubtsAbout(input, set, dropped), dropped, "Nothing was stored.");
    }
    const ids = files.map(({ address }) => idAt(address));
    await set.save(withFiles(set.inventory, ids));
    const setApply = new SetApply(client, set, files, terminal);
    return {
      setApply,
      writes: writes.map((write) => (write.draft ? setApply.join(write) : write)),
    };
  }

  /** Call it only once the apply has succeeded. */
  async finish(applied: Applied[], wait: WaitOptions | undefined): Promise<void> {
    const { set, terminal } = this;
    const deleting = applied.find(({ object }) => object.metadata.deletionTimestamp);
    if (deleting) throw new CliError(`${beingDeleted(deleting.address)}. Nothing was pruned.`);
    await set.requireUnchanged();
    const leaving = set.options.prunes ? await this.prune(wait) : droppedFrom(set.inventory);
    await set.requireUnchanged();
    await set.save({ ...set.inventory, leaving });
    if (!set.options.prunes && leaving.length > 0) {
      terminal.note(
        `The files no longer have ${leaving.length} of the set's objects; see --prune.`,
      );
    }
  }

  /** The label is no part of the manifest, so that an apply without --applyset leaves it on. */
  private join(write: Write): Write {
    const { set, terminal } = this;
    const previous = write.live?.metadata.labels?.[PART_OF];
    if (previous && previous !== set.id) {
      terminal.warn(`${labelOf(write.address)} moves from another set to "${set.options.name}"`);
    }
    const hasReturned = set.inventory.leaving.includes(idAt(write.address));
    const { labels, annotations } = (write.body["metadata"] ?? {}) as Record<string, object | null>;
    // The body may be a patch, whose nulls must stay.
    const metadata = {
      ...(write.body["metadata"] as object),
      labels: { ...labels, [PART_OF]: set.id },
      annotations: { ...annotations, ...(hasReturned && { [RETURNED]: set.resourceVersion }) },
    };
    return { ...write, body: { ...write.body, metadata } };
  }

  /** Resolves with the ids of the objects that the next prune is to look at again. */
  private async prune(wait: WaitOptions | undefined): Promise<string[]> {
    const { client, terminal } = this;
    const dropped = await survey(client, this.set, this.files);
    requirePrunable([], dropped, "The files were applied, and nothing was deleted.");
    for (const each of dropped) {
      if (each.action !== "delete") terminal.note(`${labelOf(each.address)} stays: ${each.reason}`);
    }
    const going = dropped.filter(({ action }) => action === "delete").map((each) => each.address);
    if (going.length > 0) {
      const send = (target: Found): Promise<StoredObject> => this.deleteMember(target);
      await remove(client, going, { ignoreNotFound: true, wait, send }, terminal);
    }
    return dropped.filter(({ action }) => action === "keep").map(({ address }) => idAt(address));
  }

  private async deleteMember({ address, object }: Found): Promise<StoredObject> {
    const { client, set } = this;
    const { uid } = object.metadata;
    for (let attempt = 1; ; attempt += 1) {
      const live = await client.get(address);
      const foreign = whyNotOurs(live, set.id);
      if (foreign) throw new CliError(`${foreign}; apply again`);
      await set.requireUnchanged();
      const { resourceVersion } = live.metadata;
      try {
        return await client.delete(address, { uid, resourceVersion, dryRun: false });
      } catch (error) {
        const isConflict = error instanceof ApiError && error.code === 409;
        if (!isConflict || attempt === ATTEMPTS) throw error;
      }
    }
  }
}
