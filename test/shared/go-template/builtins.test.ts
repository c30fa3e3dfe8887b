import { describeOutputs } from "./render.ts";

// The expected values are the output of Go 1.26.

describeOutputs("Go's functions", [
  ['{{ and 1 0 2 }} {{ and 1 2 }} {{ or 0 "" "x" }} {{ 0 | or "" }} {{ not 1 }}', "0 2 x 0 false"],
  ["{{ or true (index .zones 9) }} {{ and false (index .zones 9) }}", "true false"],
  ['{{ eq .name "dev" "prod" }} {{ ne 1 2 }} {{ eq true false }}', "true true false"],
  ['{{ lt 1 2 }} {{ le 2 2 }} {{ gt "a" "b" }} {{ ge .ratio 1.5 }}', "true true false true"],
  ['{{ len .zones }} {{ len .tags }} {{ len "é" }}', "3 2 2"],
  ['{{ index .zones 1 }} {{ index . "tags" "env" }} {{ index "abc" 1 }}', "b dev 98"],
  ['{{ slice .zones 1 }} {{ slice .zones 0 2 }} {{ slice "abcd" 1 3 }}', "[b c] [a b] bc"],
  ['{{ print 1 2 "a" 3 true }} {{ print nil }}', "1 2a3 true <nil>"],
  ['{{ println "a" 1 }}', "a 1\n"],
  ['{{ urlquery "a b&c/é*~" }}', "a+b%26c%2F%C3%A9%2A~"],
]);

describeOutputs("printf", [
  ['{{ printf "%s %v %q %d %t 100%%" "a" "b" "c\\n" 4 true }}', 'a b "c\\n" 4 true 100%'],
  ['{{ printf "%5s|%-5s|%.2s|%05s|%3s" "a" "b" "cde" "f" "😀" }}', "    a|b    |cd|0000f|  😀"],
  ['{{ printf "%03d|%+d|% d|%-3d|%05d|%.3d" 7 7 7 7 -7 7 }}', "007|+7| 7|7  |-0007|007"],
  ['{{ printf "%x %X %#x %o %#o %b %x" 255 255 255 8 8 5 "hi" }}', "ff FF 0xff 10 010 101 6869"],
  ['{{ printf "%#06x|%06.3d|%#o|%.0d|" 255 7 0 0 }}', "0x0000ff|   007|0||"],
  ['{{ printf "%f %.1f %.0f %.0f %6.2f" 1.5 0.25 2.5 3.5 -1.005 }}', "1.500000 0.2 2 4  -1.00"],
  ['{{ printf "%e %.2e %g" 1234.5 0.00012 0.5 }}', "1.234500e+03 1.20e-04 0.5"],
  ['{{ printf "%.2g %.3g %.0g %g" 1234.5 1.23456 2.6 1000000.0 }}', "1.2e+03 1.23 3 1e+06"],
  ['{{ printf "%v %q %s" .tags .zones .zones }}', 'map[env:dev team:core] ["a" "b" "c"] [a b c]'],
  ['{{ printf "%[2]s %[1]s %s" "a" "b" }}', "b a b"],
  ['{{ printf "%v" .missing }}', "<nil>"],
  ['{{ printf "%+v %.3v" 1 5 }}', "1 005"],
  ['{{ printf "%5v|" nil }}', "<nil>|"],
  [
    '{{ printf "%08.2f|%+06d|%-06d|%#X|%#b|%5t|%g" -1.5 7 7 255 2 true 0.0 }}',
    "-0001.50|+00007|7     |0XFF|0b10| true|0",
  ],
]);
