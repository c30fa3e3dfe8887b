// The revision of the plan that a resource was built to. Ledgers store it: see corrections.ts.

/** Something else built it, or an object that has since been deleted did. */
export const ADOPTED = 0;
/** That release stored no revision. */
export const FIRST_RELEASE = 1;
/** Raise it with each release that adds a correction. */
export const CURRENT_REVISION = 2;
