import { TableClient } from "@azure/data-tables";
import { createHttpHeaders, RestError, type HttpClient } from "@azure/core-rest-pipeline";
import { describe, expect, it } from "vitest";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { TimeoutError } from "../../../shared/runtime/timeout.ts";
import { AzureTable } from "../../../shared/store/azure-table.ts";
import { BadContinuationError, ConflictError } from "../../../shared/store/errors.ts";
import { pagesOf } from "../../../shared/store/table.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";

type Answer =
  { status: number; body?: string; headers?: Record<string, string> } | Error | "silence";

/** The real SDK, given the answers that the service can give and Azurite never does. */
function scripted(...answers: Answer[]) {
  const urls: URL[] = [];
  const httpClient: HttpClient = {
    async sendRequest(request) {
      const answer = answers[urls.push(new URL(request.url)) - 1]!;
      if (answer === "silence") return new Promise(() => {});
      if (answer instanceof Error) throw answer;
      const headers = createHttpHeaders({ "content-type": "application/json", ...answer.headers });
      return { request, status: answer.status, headers, bodyAsText: answer.body };
    },
  };
  const options = { httpClient, retryOptions: { maxRetries: 0 } };
  const client = new TableClient("https://tables.test", "Objects", options);
  const clock = new VirtualClock();
  return { table: new AzureTable(client, clock, SECOND), urls, clock };
}

const refusal = (status: number, code: string) => ({
  status,
  body: JSON.stringify({ "odata.error": { code, message: { lang: "en-US", value: "0:No." } } }),
});

const transaction = (status: number, body: string, boundary = "changesetresponse") => ({
  status: 202,
  headers: { "content-type": "multipart/mixed; boundary=batchresponse_1" },
  body: `--${boundary}_1\r\n\r\nHTTP/1.1 ${status} No\r\n\r\n${body}\r\n--${boundary}_1--`,
});

const reset = () => new RestError("socket hang up", { code: "ECONNRESET" });
const write = { action: "insert", row: "r", fields: {} } as const;

describe("a transaction that fails inside a 202", () => {
  it.each([
    [409, refusal(409, "EntityAlreadyExists").body],
    [412, refusal(412, "UpdateConditionNotSatisfied").body],
    [404, refusal(404, "ResourceNotFound").body],
    [412, ""],
  ])("is a conflict on %i %s", async (status, body) => {
    const { table } = scripted(transaction(status, body));
    await expect(table.commit("p", [write])).rejects.toThrow(ConflictError);
  });

  it.each([
    ["a table being deleted", transaction(409, refusal(409, "TableBeingDeleted").body)],
    ["an error in XML", transaction(503, "<error><code>ServerBusy</code></error>")],
    ["an error outside the change set", transaction(400, "", "batchresponse")],
  ])("is an error, not a success or a conflict, on %s", async (_, answer) => {
    await expect(scripted(answer).table.commit("p", [write])).rejects.toThrow(
      /No\.|did not confirm/,
    );
  });
});

describe("a 404", () => {
  it("is a missing row when the service says so", async () => {
    expect(await scripted(refusal(404, "ResourceNotFound")).table.get("p", "r")).toBeUndefined();
  });

  it.each([refusal(404, "TableNotFound"), { status: 404, body: "" }])(
    "is an error otherwise: $body",
    async (answer) => {
      await expect(scripted(answer).table.get("p", "r")).rejects.toMatchObject({ statusCode: 404 });
    },
  );
});

describe("a query", () => {
  it("follows an empty page whose continuation names only a partition", async () => {
    const headers = { "x-ms-continuation-nextpartitionkey": "1!8!cGFydA--" };
    const { table, urls } = scripted(
      { status: 200, body: '{"value":[]}', headers },
      { status: 200, body: '{"value":[{"PartitionKey":"part","RowKey":"r"}]}' },
    );
    const sizes: number[] = [];
    for await (const rows of pagesOf(table, { limit: 5000 })) sizes.push(rows.length);

    expect(sizes).toEqual([0, 1]);
    expect(Object.fromEntries(urls[1]!.searchParams)).toEqual({
      $top: "1000",
      NextPartitionKey: "1!8!cGFydA--",
    });
  });

  it("blames the token when the service refuses a well-formed one", async () => {
    const { table } = scripted(refusal(400, "InvalidInput"));
    const from = btoa('{"nextPartitionKey":"forged"}');
    await expect(table.page({ limit: 1, from })).rejects.toThrow(BadContinuationError);
  });
});

describe("a connection that the service has closed", () => {
  it("costs a read one more try, and no more", async () => {
    const row = { status: 200, body: '{"PartitionKey":"p","RowKey":"r"}' };

    expect(await scripted(reset(), row).table.get("p", "r")).toMatchObject({ row: "r" });
    await expect(scripted(reset(), reset(), row).table.get("p", "r")).rejects.toThrow("hang up");
  });

  it("fails a write, which may have landed", async () => {
    const { table } = scripted(reset(), refusal(409, "EntityAlreadyExists"));
    await expect(table.put("p", write)).rejects.toThrow("hang up");
  });
});

it("gives up on a call that gets no answer", async () => {
  const { table, clock } = scripted("silence");
  const reading = table.get("p", "r");
  clock.advance(SECOND);
  await expect(reading).rejects.toThrow(TimeoutError);
});
