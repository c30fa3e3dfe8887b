import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../../shared/go-template/template.ts";
import { refusal } from "./render.ts";

describe("compiling", () => {
  it.each([
    ["a\n  {{ .name", "2:3: this action has no closing }}"],
    ["a\n\n{{ if .on }}\nb", "3:4: this if has no {{end}}"],
    ["{{ end }}", "1:4: this end belongs to no if, with or range"],
    ["{{ if 1 }}{{ else }}{{ else }}{{ end }}", "1:24: expected end, found else"],
    ["{{ with 1 }}{{ else if 2 }}{{ end }}", '1:21: expected }}, found "if"'],
    ["{{ }}", '1:4: expected a value, found "}}"'],
    ["{{ (len .name }}", "1:4: this parenthesis is never closed"],
    ['{{ "a }}', "1:4: this quote is never closed"],
    ["{{ 'ab' }}", "1:4: a string needs double quotes or backquotes"],
    ['{{ "\\d" }}', "1:4: \\d is not a valid escape"],
    ["{{ 1x }}", '1:4: "1x" is not a number'],
    ["{{ 9007199254740993 }}", '1:4: "9007199254740993" is too large to be exact'],
    ["{{/* a */ 1 }}", "1:1: a comment must end with */}}"],
    ["{{ .a-b }}", '1:6: unexpected "-"; read a key with a dash as (index . "a-b")'],
    ["{{ if 1 }}{{ $a := 1 }}{{ end }}\n{{ $a }}", "2:4: variable $a is not declared"],
    ["{{ $a = 1 }}", "1:4: variable $a is not declared"],
    ["{{ break }}", "1:4: break is outside a range"],
    ["{{ nil }}", "1:4: nil can only be an argument"],
    ["{{ 1 | 2 }}", '1:8: expected a function after |, found "2"'],
    ['{{ "a" | replace "b" }}', "1:10: replace takes 3 arguments, but is given 2"],
    ["{{ upper }}", "1:4: upper takes 1 argument, but is given 0"],
    ["{{ eq 1 }}", "1:4: eq takes at least 2 arguments, but is given 1"],
    ['{{define "a"}}1{{end}}{{define "a"}}2{{end}}', '1:25: template "a" is defined twice'],
    ["{{ if false }}\n{{ toYaml . }}{{ end }}", '2:4: function "toYaml" is not defined'],
    ["{{ . | tojson }}", '1:8: function "tojson" is not defined; did you mean toJson?'],
  ])("refuses %j with its line and column", (template, message) => {
    expect(() => compileTemplate(template)).toThrow(message);
  });

  it.each(["now", "env", "randAlphaNum", "uuidv4", "genCA", "getHostByName"])(
    "refuses %s, whose result would not repeat",
    (name) => {
      expect(refusal(`{{ ${name} }}`)).toBe(
        `1:4: function "${name}" is not allowed: its result depends on more than its arguments`,
      );
    },
  );
});

describe("rendering", () => {
  it.each([
    ["a\r\n  {{- .name.first }}", "2:7: cannot read .first of a string"],
    ["{{ .nothing.first }}", "1:4: cannot read .first of null"],
    ["{{ .name 1 }}", "1:4: only a function can be given arguments"],
    ["{{ range .name }}{{ end }}", "1:4: cannot range over a string"],
    ["{{ range $i, $n := 2 }}{{ end }}", "1:4: a range over a number has only one variable"],
    ['{{ template "a" }}', '1:4: template "a" is not defined'],
    ["\n\n{{ .missing | upper }}", "3:15: upper: argument 1 must be a string, but is no value"],
    ["{{ len (first .name) }}", "1:9: first: argument 1 must be a list, but is a string"],
    ['{{ eq .count "3" }}', "1:4: eq: cannot compare a number with a string"],
    ["{{ index .zones 3 }}", "1:4: index: 3 is out of range for a length of 3"],
    ['{{ index . "missing" "deeper" }}', "1:4: index: cannot index no value"],
    ["{{ slice .zones 2 1 }}", "1:4: slice: 2 to 1 is out of range for a length of 3"],
    ["{{ div 1 0 }}", "1:4: div: cannot divide by zero"],
    ["{{ mul 4294967296 4294967296 }}", "1:4: mul: the number is too large to be exact"],
    ['{{ repeat -1 "a" }}', "1:4: repeat: the count -1 is negative"],
    ['{{ fail "set a region" }}', "1:4: fail: set a region"],
    ['{{ b64dec "!" }}', "1:4: b64dec: the text is not base64"],
    ['{{ mustFromJson "{" }}', "1:4: mustFromJson: the text is not JSON"],
    ['{{ semver "latest" }}', '1:4: semver: "latest" is not a semantic version'],
    ['{{ semverCompare "new" "1" }}', '1:4: semverCompare: "new" is not a version constraint'],
    ['{{ (semver "1").IncMinor }}', "1:4: a version has no .IncMinor that takes these arguments"],
    ['{{ printf "%d" "a" }}', "1:4: printf: %d cannot print a string"],
    ['{{ printf "%#x" "a" }}', "1:4: printf: %#x cannot print a string"],
    ['{{ printf "%s" .missing }}', '1:4: printf: there is no value for "%s"'],
    ['{{ printf "%[0]v" 1 }}', '1:4: printf: there is no value for "%[0]v"'],
    ['{{ printf "%s" "a" "b" }}', "1:4: printf: the format uses 1 of its 2 values"],
  ])("refuses %j with its line and column", (template, message) => {
    expect(refusal(template)).toBe(message);
  });

  it("names a pattern that does not compile", () => {
    expect(refusal('{{ regexMatch "(" "a" }}')).toMatch(
      /^1:4: regexMatch: "\(": .*missing closing/,
    );
  });
});
