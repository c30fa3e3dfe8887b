import { expect, test } from "vitest";
import { consoleLink, withConsoleToken } from "../../../infra/local/console-token.ts";

const ADMIN = "a-token-of-sixteen-characters";

test("the link's token is an operator's, and joins the user's own static tokens", () => {
  const own = { name: "ci", token: "another-long-enough-token", roles: ["reader"] };
  const [kept, added] = JSON.parse(withConsoleToken(JSON.stringify([own]), ADMIN));
  expect(kept).toEqual(own);
  expect(added.roles).toEqual(["operator"]);
  expect(consoleLink("https://here", ADMIN)).toBe(`https://here/console/#token=${added.token}`);
  expect(consoleLink("https://here", `${ADMIN}2`)).not.toContain(added.token);
});

test.each(["not json", "{}"])("the faulty setting %s is left for the app to explain", (given) => {
  expect(withConsoleToken(given, ADMIN)).toBe(given);
});
