// npm run bench:costs. Counts what clusters use, and rewrites the tables of docs/costs.md.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { instanceSeconds } from "../billed-time.ts";
import { EXTRAS, jobPrice, monthlyBill } from "./bill.ts";
import { PRICES, SIZES } from "./prices.ts";
import { aks, emptyHour, machines, network } from "./usage.ts";

const PAGE = fileURLToPath(new URL("../../../docs/costs.md", import.meta.url));

const empty = await emptyHour();
const networkOnly = await network();
const [withMachines, withCheck] = await machines();
const onAks = await aks();
const sorts = [networkOnly, withMachines, withCheck, onAks];

const sizes = SIZES.map((size) => figure(size));
const networkBills = SIZES.map((size) => monthlyBill(networkOnly.idleHour, empty, size));
const item = (name: string, field: keyof (typeof networkBills)[number], price: string) => [
  name,
  price,
  ...networkBills.map((bill) => figure(bill[field], 2)),
];
const aMillion = (price: number) => `${figure(price * 1e6, 2)} a million`;

const TABLES: Record<string, string[][]> = {
  totals: [
    ["Idle clusters, in US dollars a month", ...sizes],
    ...sorts.map(({ name, idleHour }) => [
      name,
      ...SIZES.map((size) => {
        const { total, unshared } = monthlyBill(idleHour, empty, size);
        return `**${rounded(total)}**${unshared > total ? ` (at worst ${rounded(unshared)})` : ""}`;
      }),
    ]),
  ],
  items: [
    ["Idle networks", "Price", ...sizes],
    item(
      "Service Bus Standard",
      "bus",
      `${PRICES.busBase} with ${PRICES.busIncluded / 1e6} million operations, then ${aMillion(PRICES.busOperation)}`,
    ),
    item("Executions", "executions", aMillion(PRICES.execution)),
    item("Compute", "compute", `${PRICES.gigabyteSecond} a GB-second`),
    item("Table operations", "tables", `${(PRICES.tableOperation * 1e6).toFixed(3)} a million`),
    item("Logs and metrics", "logs", `${figure(PRICES.logGigabyte, 2)} a GB`),
    item(
      "Alerts",
      "alerts",
      `${figure(PRICES.logAlert, 2)} a log rule, and ${figure(PRICES.metricAlert, 2)} a queue`,
    ),
    item("**Total**", "total", ""),
  ],
  idle: [
    ["One cluster's idle hour", "Messages", "Billed seconds", "Table operations", "ARM requests"],
    ...sorts.map(({ name, idleHour: { calls, tableOperations, armRequests } }) => [
      name,
      figure(calls.length),
      figure(instanceSeconds(calls)),
      figure(tableOperations - empty.tableOperations),
      figure(armRequests),
    ]),
  ],
  creates: [
    ["One create", "Messages", "Of them, warm-ups", "Billed seconds", "US dollars"],
    ...[networkOnly, withMachines, onAks].map(({ name, create }) => [
      name,
      figure(create.calls.length),
      figure(create.warmUps),
      figure(instanceSeconds(create.calls)),
      figure(jobPrice(create), 3),
    ]),
  ],
  extras: [
    ["On top", "US dollars a month"],
    ["A function that [warm-ups](cold-starts.md) keep warm all month", figure(EXTRAS.keptWarm)],
    ["An [always-ready instance](deploy.md#always-ready-instances)", figure(EXTRAS.alwaysReady)],
    ["Logs that reach [their cap](telemetry.md#what-it-costs) every day", figure(EXTRAS.logsAtCap)],
  ],
};

const page = readFileSync(PAGE, "utf8").replace(
  /<!-- table: (\w+) -->\n\n(?:\|.*\n)*/g,
  (_, name: string) => `<!-- table: ${name} -->\n\n${markdown(TABLES[name]!)}\n`,
);
writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
console.log(`Rewrote the tables of ${PAGE}`);

function markdown([head = [], ...rows]: string[][]) {
  return [head, head.map(() => "-"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function figure(value: number, decimals = 0) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en", digits);
}

/** An estimate deserves no more digits. */
function rounded(dollars: number) {
  return dollars.toLocaleString("en", { maximumSignificantDigits: 2 });
}
