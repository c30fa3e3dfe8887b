/** Control characters, line separators, and the marks that change the direction of text. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
/** Those that JSON.stringify leaves as they are. */
export const UNSAFE_IN_JSON = /[\u007f-\u009f\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** One line that cannot move the cursor, change colours or pose as another line. */
export function printable(text: string): string {
  return text.replaceAll(/\r?\n|\t/g, " ").replaceAll(UNSAFE, escapeCharacter);
}

/** In the notation that JSON and YAML share. */
export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** At most `limit` characters, the last an ellipsis if some are missing. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // Half a surrogate pair is not valid text.
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Text from outside, made fit to store, log and print. Doing it twice changes nothing more. */
export function excerpt(text: string, limit: number): string {
  return truncate(printable(truncate(text, limit)), limit);
}
