import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  canonicalCidr,
  contains,
  findOverlaps,
  overlaps,
  parseAddress,
  parseCidr,
  toCidr,
} from "../../../shared/model/cidr.ts";

describe("CIDR blocks", () => {
  it.each([
    "",
    "10.0.0.0",
    "10.0.0/8",
    "10.0.0.0/33",
    "010.0.0.0/8",
    "10.0.0.0/08",
    "0xa.0.0.0/8",
    "10.0.0.256/32",
    " 10.0.0.0/8",
    "fd00::/129",
    "fe80::%1/64",
    "1:::/8",
  ])("refuses %j", (text) => {
    expect(parseCidr(text)).toBeUndefined();
  });

  it.each([
    ["10.1.2.3/16", "10.1.0.0/16"],
    ["0.0.0.0/0", "0.0.0.0/0"],
    ["2001:0DB8:0:0::/64", "2001:db8::/64"],
    ["VirtualNetwork", "VirtualNetwork"],
  ])("writes %s as %s", (text, expected) => {
    expect(canonicalCidr(text)).toBe(expected);
  });

  it.each([
    ["10.0.0.0/8", "10.255.255.224/27", true, true],
    ["10.0.0.0/16", "10.0.0.0/15", false, true],
    ["10.0.0.0/24", "10.0.1.0/24", false, false],
    ["fd00::/48", "fd00:0:0:1::/64", true, true],
    ["::/0", "10.0.0.0/8", false, false],
  ])("%s and %s: contains %s, overlaps %s", (a, b, inside, touching) => {
    expect(contains(toCidr(a), toCidr(b))).toBe(inside);
    expect(overlaps(toCidr(a), toCidr(b))).toBe(touching);
  });

  it("reads an address as a block of one", () => {
    expect(parseAddress("10.0.0.7")).toEqual(toCidr("10.0.0.7/32"));
    expect(parseAddress("10.0.0.0/8")).toBeUndefined();
  });

  it("finds exactly the blocks that overlap another", () => {
    const block = fc
      .tuple(fc.nat(255), fc.integer({ min: 18, max: 24 }))
      .map(([third, length]) => ({ cidr: toCidr(`10.0.${third}.0/${length}`) }));
    fc.assert(
      fc.property(fc.array(block), (blocks) => {
        const found = new Set(findOverlaps(blocks).flat());
        const expected = blocks.map((a) => blocks.some((b) => a !== b && overlaps(a.cidr, b.cidr)));
        expect(blocks.map((each) => found.has(each))).toEqual(expected);
      }),
    );
  });
});
