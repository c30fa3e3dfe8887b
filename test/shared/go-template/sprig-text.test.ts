import { describeOutputs } from "./render.ts";

// The expected values are the output of Sprig 3.3.

describeOutputs("strings", [
  [
    '{{ upper "aé" }} {{ lower "AÉ" }} {{ title "hello big-world o_k" }}',
    "AÉ aé Hello Big-World O_k",
  ],
  ['{{ upper "straße" }} {{ lower "ΟΔΟΣ" }} {{ title "ßa" }}', "STRAßE οδοσ ßa"],
  [
    '{{ trim " \\t a b\\n" }}|{{ trimAll "-_" "-_a-b_" }}|{{ trimAll "-" "--" }}|{{ nospace " a b\\tc" }}',
    "a b|a-b||abc",
  ],
  [
    '{{ trimPrefix "v" "v1v" }} {{ trimPrefix "x" "v1" }} {{ trimSuffix "v" "v1v" }} {{ trimSuffix "" "a" }}',
    "1v v1 v1 a",
  ],
  [
    '{{ contains "ro" .name }} {{ hasPrefix "pr" .name }} {{ hasSuffix "pr" .name }}',
    "true true false",
  ],
  [
    '{{ "v1.2+a+b" | replace "+" "_" }} {{ replace "a" "$&" "a" }} {{ replace "" "-" "ab" }}',
    "v1.2_a_b $& -a-b-",
  ],
  ['{{ repeat 3 "ab" }}|{{ repeat 0 "ab" }}', "ababab|"],
  [
    "{{ trunc 2 .name }} {{ trunc -2 .name }} {{ trunc 9 .name }} {{ trunc -9 .name }}",
    "pr od prod prod",
  ],
  [
    "{{ substr 1 3 .name }} {{ substr -1 2 .name }} {{ substr 1 -1 .name }} {{ substr 1 9 .name }}",
    "ro pr rod rod",
  ],
  ['{{ indent 2 "a\\nb" }}{{ nindent 1 "c" }}', "  a\n  b\n c"],
  [
    '{{ quote "a\\"b" 1 nil }} {{ squote "a" 1 }} {{ cat "a" nil 1 }}',
    '"a\\"b" "1" \'a\' \'1\' a 1',
  ],
  ["{{ .missing | quote }}", ""],
  [
    '{{ toString .count }} {{ toString .zones }} {{ toString .missing }} {{ toStrings (list 1 nil "a") }}',
    "3 [a b c] <nil> [1 a]",
  ],
  ['{{ sortAlpha (list "b" 10 "B" 9) }}', "[10 9 B b]"],
  ['{{ join "," .zones }} {{ join "," "a" }} {{ join "," .missing }}', "a,b,c a "],
  [
    '{{ splitList "." "a..b" }} {{ len (splitList "," "") }} {{ splitList "" "aé" }}',
    "[a  b] 1 [a é]",
  ],
  [
    '{{ (split "." "a.b")._1 }} {{ splitn "." 2 "a.b.c" }} {{ splitn "." -1 "a.b" }}',
    "b map[_0:a _1:b.c] map[_0:a _1:b]",
  ],
  [
    '{{ base "/a/b.txt" }} {{ base "a/" }} {{ base "" }} {{ dir "/a/b/c" }} {{ dir "a" }} {{ dir "/a" }}',
    "b.txt a . /a/b . /",
  ],
]);

describeOutputs("encodings", [
  [
    "{{ toJson .tags }} {{ toJson .zones }} {{ toJson .missing }} {{ toJson .ratio }}",
    '{"env":"dev","team":"core"} ["a","b","c"] null 1.5',
  ],
  [
    '{{ toJson (dict "9" 1 "10" 2) }} {{ toJson "<a&b>\\n" }} {{ toRawJson "<a&b>" }}',
    '{"10":2,"9":1} "\\u003ca\\u0026b\\u003e\\n" "<a&b>"',
  ],
  [
    '{{ toPrettyJson (dict "a" (list 1 (dict)) "b" (list)) }}',
    '{\n  "a": [\n    1,\n    {}\n  ],\n  "b": []\n}',
  ],
  [
    '{{ (fromJson `{"a":[1,true]}`).a }} {{ mustFromJson "[1]" }} {{ fromJson "{}" | default "x" }}',
    "[1 true] [1] x",
  ],
  ['{{ b64enc "hé" }} {{ b64dec "aMOp" }}', "aMOp hé"],
  ['{{ sha1sum "a" }}', "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"],
  ['{{ sha256sum "a" }}', "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"],
  ['{{ sha512sum "a" | trunc 32 }}', "1f40fc92da241694750979ee6cf582f2"],
]);

describeOutputs("regular expressions", [
  [
    '{{ regexMatch "^p.*d$" .name }} {{ regexMatch "(?i)^X" .name }} {{ mustRegexMatch "[[:alpha:]]" "a" }}',
    "true false true",
  ],
  [
    '{{ regexFind `\\d+` "a12b3" }} {{ regexFindAll `\\d+` "a12b3" -1 }} {{ regexFindAll `\\d` "123" 2 }}',
    "12 [12 3] [1 2]",
  ],
  [
    '{{ regexReplaceAll `(\\d+)\\.(\\d+)` "v1.31" "${2}x$1" }} {{ regexReplaceAll "(a)" "ab" "$1x$$" }}',
    "v31x1 $b",
  ],
  [
    '{{ regexReplaceAll `(?P<n>a)` "ab" "<$n>" }} {{ regexReplaceAllLiteral "(a)" "ab" "$1" }}',
    "<a>b $1b",
  ],
  ['{{ regexReplaceAll "a*" "baac" "-" }} {{ regexReplaceAll "" "a😀" "-" }}', "-b-c- -a-😀-"],
  [
    '{{ regexSplit ",+" "a,,b,c" -1 }} {{ regexSplit "," "a,b,c" 2 }} {{ regexSplit "" "ab" -1 }}',
    "[a b c] [a b,c] [a b]",
  ],
  [
    '{{ regexSplit "," ",a," -1 | toJson }} {{ regexSplit "," "" -1 | toJson }}',
    '["","a",""] [""]',
  ],
  ['{{ regexQuoteMeta "1.2+[a]" }}', "1\\.2\\+\\[a\\]"],
]);
