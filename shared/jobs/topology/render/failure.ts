/** A mistake in a class or a topology. It ends the rendering of one part, and becomes a problem. */
export class RenderFailure extends Error {
  override name = "RenderFailure";
  readonly reason: "InvalidPatch" | "InvalidClass";

  constructor(reason: RenderFailure["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Why a patch has no value or does not apply. Whoever knows the patch adds the place. */
export class PatchFault extends Error {
  override name = "PatchFault";
}
