import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { createProgram } from "../../cli/program.ts";
import { recordingTerminal } from "../cli/terminal.ts";
import { filesIn } from "../support/files-in.ts";

const pages = [...readdirSync("."), ...filesIn("docs").map((name) => join("docs", name))].filter(
  (name) => name.endsWith(".md"),
);

function proseOf(page: string) {
  return readFileSync(page, "utf8").replaceAll(/^ *```[^]*?^ *```/gm, "");
}

/** As GitHub makes them from the headings, with a number after each repeat. */
function anchorsOf(page: string) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replaceAll(/\]\(.*?\)|[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function relativeLinksOf(page: string) {
  const links = proseOf(page)
    .replaceAll(/`[^`\n]*`/g, "")
    .matchAll(/\]\(([^)\s]+)|^\[[^\]]+\]: (\S+)/gm);
  return [...links].map((match) => match[1] ?? match[2]!).filter((link) => !/^\w+:/.test(link));
}

function resolves(page: string, link: string) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), decodeURIComponent(path)) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

function commandsBelow(parent: Command): Command[] {
  return parent.commands.flatMap((command) => [command, ...commandsBelow(command)]);
}

test("every relative link leads to a file, and to a heading in it", () => {
  const links = pages.flatMap((page) => relativeLinksOf(page).map((link) => ({ page, link })));

  expect(links).toContainEqual({ page: "README.md", link: "docs/cli.md" });
  expect(links.filter(({ page, link }) => !resolves(page, link))).toEqual([]);
});

test("the command line's page names every command and flag", () => {
  const page = readFileSync("docs/cli.md", "utf8");
  const missing = commandsBelow(createProgram(recordingTerminal().terminal)).flatMap((command) => {
    const name = command.name();
    const isListed = new RegExp(String.raw`^\| \x60slipway [a-z |\\]*\b${name}\b`, "m").test(page);
    const flags = command.options
      .filter(({ hidden }) => !hidden)
      .map(({ long }) => long)
      .filter((flag) => !new RegExp(String.raw`${flag}(?![\w-])`).test(page));
    return [...(isListed ? [] : [name]), ...flags.map((flag) => `${name} ${flag}`)];
  });

  expect(missing).toEqual([]);
});
