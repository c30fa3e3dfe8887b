import { describeOutputs } from "./render.ts";

// The expected values are the output of Go 1.26.

describeOutputs("text and trim markers", [
  ["plain } text }} {", "plain } text }} {"],
  ["a {{ 1 }} b", "a 1 b"],
  ["a \n {{- 1 -}} \n b", "a1b"],
  ["a {{- 1 }} b", "a1 b"],
  ["a {{-1}} b", "a -1 b"],
  ["a {{ 1  -}} b", "a 1b"],
  ["a {{/* note }} */}} b", "a  b"],
  ["a {{- /* one\ntwo */ -}} b", "ab"],
  ["{{\n.name\n}}", "prod"],
  ['{{ "}}" }}{{ "{{" }}', "}}{{"],
]);

describeOutputs("literals", [
  ['{{ "a\\tb\\"\\\\\\u00e9\\x41\\101" }}', 'a\tb"\\éAA'],
  ['{{ `a\\n"b` }}', 'a\\n"b'],
  ["{{ 'a' }} {{ '\\n' }} {{ 'é' }}", "97 10 233"],
  [
    "{{ 0x1F }} {{ 017 }} {{ 0o17 }} {{ 0b11 }} {{ 1_000 }} {{ -4 }} {{ +4 }}",
    "31 15 15 3 1000 -4 4",
  ],
  [
    "{{ 1.50 }} {{ .5 }} {{ 1e3 }} {{ 1e-7 }} {{ 1e21 }} {{ 1234567.5 }}",
    "1.5 0.5 1000 1e-07 1e+21 1.2345675e+06",
  ],
  ["{{ true }} {{ false }}", "true false"],
]);

describeOutputs("fields", [
  ["{{ .builtin.cluster.name }} {{ $.name }} {{ (.builtin).cluster.name }}", "east prod east"],
  ["{{ .count }} {{ .ratio }} {{ .on }}", "3 1.5 true"],
  ["{{ .zones }} {{ .tags }} {{ .none }}", "[a b c] map[env:dev team:core] []"],
  ["{{ .missing }}", "<no value>"],
  ["{{ .missing.deeper.still }}", "<no value>"],
  ["{{ .nothing }}", "<no value>"],
  ["{{ (.nothing).field }}", "<no value>"],
  ['{{ index .tags "missing" }}', "<no value>"],
  [
    '{{ eq .missing "a" }} {{ ne .missing "a" }} {{ not .missing }} {{ eq .missing nil }}',
    "false true true true",
  ],
]);

describeOutputs("if and with", [
  ["{{ if .on }}yes{{ else }}no{{ end }}", "yes"],
  ["{{ if .off }}1{{ else if .blank }}2{{ else if .name }}3{{ else }}4{{ end }}", "3"],
  ['{{ if or 0 "" .none .nothing .missing false }}yes{{ else }}no{{ end }}', "no"],
  ['{{ if and "false" "0" -1 .tags .zones }}yes{{ end }}', "yes"],
  ["{{ with .tags }}{{ .team }} {{ $.name }}{{ end }}", "core prod"],
  ["{{ with .missing }}yes{{ else }}{{ .name }}{{ end }}", "prod"],
  ["{{ with .blank }}1{{ else with .name }}{{ . }}{{ end }}", "prod"],
  ["{{ with $t := .tags }}{{ $t.env }}{{ end }}", "dev"],
  ["{{ if $n := .off }}{{ else }}{{ $n }}{{ end }}", "false"],
]);

describeOutputs("range", [
  ["{{ range .zones }}{{ . }},{{ end }}", "a,b,c,"],
  ["{{ range $z := .zones }}{{ $z }}{{ end }}", "abc"],
  ["{{ range $i, $z := .zones }}{{ if $i }},{{ end }}{{ $i }}={{ $z }}{{ end }}", "0=a,1=b,2=c"],
  ["{{ range $k, $v := .tags }}{{ $k }}={{ $v }};{{ end }}", "env=dev;team=core;"],
  ["{{ range .none }}x{{ else }}empty{{ end }}", "empty"],
  ["{{ range .missing }}x{{ else }}empty{{ end }}", "empty"],
  ["{{ range .nothing }}x{{ else }}empty{{ end }}", "empty"],
  ["{{ range 3 }}{{ . }}{{ end }}", "012"],
  ['{{ range .zones }}{{ if eq . "b" }}{{ break }}{{ end }}{{ . }}{{ end }}', "a"],
  ['{{ range .zones }}{{ if eq . "b" }}{{ continue }}{{ end }}{{ . }}{{ end }}', "ac"],
  ["{{ range .zones }}{{ range $.zones }}{{ . }}{{ break }}{{ end }}{{ . }}{{ end }}", "aaabac"],
]);

describeOutputs("variables and pipes", [
  ["{{ $a := 1 }}{{ $a = 2 }}{{ $a }}", "2"],
  ["{{ $a := 1 }}{{ if true }}{{ $a := 2 }}{{ $a }}{{ end }}{{ $a }}", "21"],
  ['{{ $a := "" }}{{ range .zones }}{{ $a = print $a . }}{{ end }}{{ $a }}', "abc"],
  ['{{ $z := "" }}{{ range $z = .zones }}{{ end }}{{ $z }}', "c"],
  ["{{$a:=.tags}}{{$a.team}}", "core"],
  ['{{ .name | printf "%s-%s" "a" | len }}', "6"],
  ['{{ printf "%s/%s" (index .zones 0) (.name | printf "%q") }}', 'a/"prod"'],
  ["{{ .name | }}", "prod"],
]);

describeOutputs("named templates", [
  ['{{ define "tag" }}<{{ . }}>{{ end }}{{ template "tag" .name }}', "<prod>"],
  ['{{ template "env" }}{{ define "env" }}{{ . }}{{ end }}', "<no value>"],
  ['{{ define "env" }}{{ $.env }}{{ end }}{{ template "env" .tags }}', "dev"],
  ['{{ block "b" .name }}[{{ . }}]{{ end }}', "[prod]"],
]);
