import { describe, expect, it } from "vitest";
import { refusal, render } from "./render.ts";

const STEPS = "rendering takes more than 500000 steps";
const LENGTH = "the text would be longer than 1048576 characters";
const ITEMS = "the result would have over 10000 items";
const DEPTH = "nested more than 100 deep";

const LOOP = '{{ $d := dict }}{{ $_ := set $d "self" $d }}';
const DOUBLED = "{{ $l := list }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}";
const NEAR_MISS =
  '{{ $part := print (repeat 50000 "a") "b" (repeat 50000 "a") }}{{ $text := repeat 900000 "a" }}';

describe("limits", () => {
  it.each([
    ["a long template", "a".repeat(65_537), "the template is longer than 65536 characters"],
    ["an endless range", "{{ range 9007199254740991 }}{{ end }}", STEPS],
    ["ranges in ranges", "{{ range 9999 }}{{ range 9999 }}{{ end }}{{ end }}", STEPS],
    ["a list that doubles, compared", `${DOUBLED}{{ deepEqual $l $l }}`, STEPS],
    ["a list that doubles, copied", `${DOUBLED}{{ deepCopy $l }}`, STEPS],
    ["uniq of a long list", "{{ uniq (until 10000) }}", STEPS],
    ["a slow search", `${NEAR_MISS}{{ contains $part $text }}`, STEPS],
    ["a slow replace", `${NEAR_MISS}{{ replace $part "" $text }}`, STEPS],
    ["a slow split", `${NEAR_MISS}{{ splitList $part $text }}`, STEPS],
    ["bad JSON in a loop", '{{ range 20000 }}{{ $_ := fromJson "x" }}{{ end }}', STEPS],
    [
      "wide ranges under (?i)",
      `{{ regexMatch \`(?i)${"[B-\\x{1E942}]".repeat(70)}\` "a" }}`,
      STEPS,
    ],
    ["too much output", `{{ range 2000 }}${"a".repeat(1000)}{{ end }}`, LENGTH],
    [
      "a string that doubles",
      '{{ $s := "a" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}',
      STEPS,
    ],
    ["a huge repeat", '{{ repeat 9999999999 "a" }}', LENGTH],
    ["a huge indent", '{{ indent 9999999999 "a" }}', LENGTH],
    ["a huge width", '{{ printf "%9999999999d" 1 }}', LENGTH],
    ["a huge replace", '{{ $s := repeat 99999 "a" }}{{ replace "a" $s $s }}', LENGTH],
    ["a huge until", "{{ until 9999999999 }}", ITEMS],
    [
      "a list that grows",
      "{{ $l := list 1 }}{{ range 60 }}{{ $l = concat $l $l }}{{ end }}",
      ITEMS,
    ],
    ["deep parentheses", `{{ ${"(".repeat(20_000)}1${")".repeat(20_000)} }}`, DEPTH],
    ["deep blocks", "{{if 1}}".repeat(4000) + "{{end}}".repeat(4000), DEPTH],
    ["recursion", '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', DEPTH],
    ["deep JSON", '{{ fromJson (print (repeat 9999 "[") (repeat 9999 "]")) }}', DEPTH],
    ["a map in itself, printed", `${LOOP}{{ $d }}`, DEPTH],
    ["a map in itself, as JSON", `${LOOP}{{ toJson $d }}`, DEPTH],
    ["a map in itself, merged", `${LOOP}{{ merge $d $d }}`, DEPTH],
    ["a long pattern", '{{ regexMatch (repeat 1025 "a") "" }}', "longer than 1024 characters"],
    ["a pattern that grows", '{{ regexMatch "(a{999}){999}" "" }}', "the pattern repeats too much"],
  ])("refuses %s", (_, template, cause) => {
    expect(refusal(template)).toContain(cause);
  });

  it.each([
    ["the longest template", "a".repeat(65_536), 65_536],
    ["the longest output", '{{ repeat 1048576 "a" }}', 1_048_576],
    ["the longest list", "{{ range until 10000 }}a{{ end }}", 10_000],
    ["the deepest blocks", `${"{{if 1}}".repeat(100)}a${"{{end}}".repeat(100)}`, 1],
    ["a pattern that would backtrack", '{{ regexMatch "(a*)*b" (repeat 5000 "a") }}', 5],
  ])("allows %s", (_, template, length) => {
    expect(render(template)).toHaveLength(length);
  });
});
