import { stringify } from "yaml";

/** Manifests are read as YAML 1.1, where names such as `no` and `2024` need quotes. */
export function scalar(text: string): string {
  const isPlain = (["1.1", "1.2"] as const).every(
    (version) => stringify(text, { version }).trimEnd() === text,
  );
  return isPlain ? text : JSON.stringify(text);
}
