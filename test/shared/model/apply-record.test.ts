import { expect, test } from "vitest";
import { recordOf } from "../../../shared/model/admission/apply-record.ts";

const manifest = {
  metadata: { name: "a" },
  kind: "ConfigMap",
  data: { b: "x".repeat(100), B: "é", 10: "", 9: "", ["long".repeat(20)]: "" },
  apiVersion: "v1",
};

// A record that differs from the stored one would make an unchanged manifest look edited.
test("a manifest's record is the text that earlier releases stored, in each of its three sizes", () => {
  expect([1000, 250, 0].map((room) => recordOf(manifest, manifest, room))).toMatchInlineSnapshot(`
    [
      "{"apiVersion":"v1","data":{"9":"","10":"","B":"é","b":"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx","longlonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglong":""},"kind":"ConfigMap","metadata":{"name":"a"}}",
      "{"apiVersion":"v1","data":{"9":"","10":"","B":"","b":"","longlonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglong":""},"kind":"ConfigMap","metadata":{"name":""}}",
      "{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":""},"slipway.dev/field-digests":"38N7LyMZAJtkCe4XQjol8h7Nlu9dG0kxvUdBO1wDzSYGnimO"}",
    ]
  `);
});
