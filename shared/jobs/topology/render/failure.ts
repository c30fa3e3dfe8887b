/** A mistake in a class or a topology. It ends the rendering of one part, and becomes a problem. */
export class RenderFailure extends Error {
  override name = "RenderFailure";

  constructor(
    readonly reason: "InvalidPatch" | "InvalidClass",
    message: string,
  ) {
    super(message);
  }
}

/** A patch has no value or does not apply. `Patcher` adds the patch's name and path. */
export class PatchError extends Error {
  override name = "PatchFault";
}
