import { describeOutputs } from "./render.ts";

// The expected values are the output of Sprig 3.3.

describeOutputs("defaults and types", [
  [
    '{{ .missing | default "x" }} {{ .name | default "x" }} {{ default 1 0 }} {{ default true .off }}',
    "x prod 1 true",
  ],
  ['{{ empty .none }} {{ empty .tags }} {{ coalesce .missing "" "a" "b" }}', "true false a"],
  ['{{ all 1 "a" }} {{ all 1 0 }} {{ any 0 "" }} {{ any 0 1 }}', "true false false true"],
  ['{{ ternary "a" "b" .on }} {{ .off | ternary "a" "b" }}', "a b"],
  [
    '{{ deepEqual .zones (list "a" "b" "c") }} {{ deepEqual .tags (dict "env" "dev") }}',
    "true false",
  ],
  [
    "{{ kindOf .name }} {{ kindOf .count }} {{ kindOf .zones }} {{ kindOf .tags }} {{ kindOf .missing }}",
    "string float64 slice map invalid",
  ],
  [
    '{{ kindIs "bool" .on }} {{ kindIs "int" 1 }} {{ typeIs "string" 1 }} {{ typeOf .tags }} {{ typeOf .zones }}',
    "true true false map[string]interface {} []interface {}",
  ],
]);

describeOutputs("numbers", [
  [
    '{{ int "12" }} {{ int 1.9 }} {{ int "x" }} {{ int true }} {{ int .missing }} {{ int64 "0x10" }}',
    "12 1 0 1 0 16",
  ],
  ['{{ float64 "1.5" }} {{ float64 "x" }} {{ atoi "010" }} {{ atoi "1.5" }}', "1.5 0 10 0"],
  [
    '{{ float64 "0x10" }} {{ float64 " 1" }} {{ float64 "010" }} {{ float64 "1e2" }} {{ float64 true }}',
    "0 0 10 100 1",
  ],
  ['{{ add 1 "2" .count }} {{ add1 1 }} {{ sub 1 3 }} {{ mul 2 3 1.9 }}', "6 2 -2 6"],
  ["{{ div 7 2 }} {{ div -7 2 }} {{ mod 7 3 }} {{ mod -7 3 }} {{ mod -3 3 }}", "3 -3 1 -1 0"],
  ["{{ max 1 5 3 }} {{ min 4 2 }} {{ floor 1.5 }} {{ ceil 1.5 }}", "5 2 1 2"],
  [
    "{{ until 3 }} {{ until -2 }} {{ until 0 }} {{ untilStep 1 8 3 }} {{ untilStep 3 0 -1 }} {{ untilStep 0 3 0 }}",
    "[0 1 2] [0 -1] [] [1 4 7] [3 2 1] []",
  ],
]);

describeOutputs("lists", [
  [
    '{{ list 1 "a" }} {{ tuple 1 }} {{ append .zones "d" }} {{ push .none 1 }} {{ prepend .zones 0 }} {{ .zones }}',
    "[1 a] [1] [a b c d] [1] [0 a b c] [a b c]",
  ],
  ["{{ concat .zones (list 1 (list 2)) }}", "[a b c 1 [2]]"],
  [
    "{{ first .zones }} {{ last .zones }} {{ rest .zones }} {{ initial .zones }} {{ reverse .zones }}",
    "a c [b c] [a b] [c b a]",
  ],
  ['{{ first .none | default "x" }} {{ rest .none }} {{ slice .zones 1 2 }}', "x [] [b]"],
  [
    '{{ compact (list 0 "a" "" nil) }} {{ uniq (list 1 2 1 "1") }} {{ without .zones "a" "c" }}',
    "[a] [1 2 1] [b]",
  ],
  ['{{ has "a" .zones }} {{ has "z" .zones }} {{ has "a" .missing }}', "true false false"],
  ["{{ mustFirst .zones }} {{ mustAppend .none 1 }}", "a [1]"],
]);

describeOutputs("maps", [
  [
    '{{ dict "b" 1 "a" (list 2) }} {{ dict "a" }} {{ dict 1 2 }}',
    "map[a:[2] b:1] map[a:] map[1:2]",
  ],
  [
    '{{ get .tags "env" }}|{{ get .tags "x" }}|{{ hasKey .tags "env" }} {{ hasKey . "nothing" }}',
    "dev||true true",
  ],
  ['{{ $d := dict "a" 1 }}{{ $_ := set $d "b" 2 }}{{ $_ = unset $d "a" }}{{ $d }}', "map[b:2]"],
  ["{{ keys .tags | sortAlpha }} {{ values .tags | sortAlpha }}", "[env team] [core dev]"],
  [
    '{{ pick .tags "env" "x" }} {{ omit .tags "env" }} {{ pluck "env" .tags (dict) (dict "env" 1) }}',
    "map[env:dev] map[team:core] [dev 1]",
  ],
  ['{{ dig "cluster" "name" "x" .builtin }} {{ dig "a" "b" "x" .builtin }}', "east x"],
  [
    '{{ merge (dict "a" 1 "m" (dict "x" 1)) (dict "a" 2 "b" 2 "m" (dict "x" 2 "y" 2)) }}',
    "map[a:1 b:2 m:map[x:1 y:2]]",
  ],
  [
    '{{ merge (dict "a" false "b" "" "c" 0) (dict "a" true "b" "x" "c" 1 "d" nil "e" "") }}',
    "map[a:true b:x c:1 e:]",
  ],
  [
    '{{ mergeOverwrite (dict "a" 1 "m" (dict "x" 1 "z" 1)) (dict "a" 2 "m" (dict "x" 2)) }}',
    "map[a:2 m:map[x:2 z:1]]",
  ],
  [
    '{{ mergeOverwrite (dict "a" true "b" "x" "c" 1) (dict "a" false "b" "" "c" nil) }}',
    "map[a:false b: c:<nil>]",
  ],
  [
    '{{ mergeOverwrite (dict "a" 1 "b" (dict "x" 1) "l" (list 1)) (dict "a" (dict "x" 1) "b" 2 "l" (list)) }}',
    "map[a:map[x:1] b:2 l:[]]",
  ],
  ['{{ $d := deepCopy .tags }}{{ $_ := set $d "env" "x" }}{{ $d.env }} {{ .tags.env }}', "x dev"],
]);
