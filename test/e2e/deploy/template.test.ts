import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { VAULT_API } from "../../../scripts/provision/vault.ts";
import { readHostJson } from "../../../infra/local/host/host-json.ts";
import { readDeployment } from "../../../scripts/provision/deployment.ts";
import { QUEUES } from "../../../shared/app.ts";
import { STUCK } from "../../../shared/engine/runs/stuck.ts";
import { RESOURCE_EVENTS } from "../../../shared/azure/drift-events.ts";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { readSettings, SETTING_NAMES } from "../../../shared/runtime/settings.ts";
import { TABLE_NAMES } from "../../../shared/store/table-names.ts";
import { ingested } from "../../support/ingestion.ts";
import { azureCluster, SUBSCRIPTION } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { APP_ID, azdParameters, bicep, CLIENT_ID, compile, expand, TENANT } from "./deployment.ts";

const template = compile("infra/main.bicep");
const deploy = (env = {}, parameters = {}) =>
  expand(template, { ...azdParameters(template, env), ...parameters });
const plain = deploy();
const lastName = ({ name }): string => name.split("/").at(-1);
const minutes = (duration: string) => Number(/^PT(\d+)M$/.exec(duration)![1]) * MINUTE;

const VAULT = {
  "encryption-key": Buffer.alloc(32, 1).toString("base64"),
  "key-2": Buffer.alloc(32, 2).toString("base64"),
  "application-insights": `InstrumentationKey=${APP_ID};IngestionEndpoint=https://127.0.0.1:1/`,
};

function settingsOf({ ofType }: typeof plain): Record<string, string> {
  const { appSettings } = ofType("sites")[0].properties.siteConfig;
  return Object.fromEntries(appSettings.map(({ name, value }) => [name, value]));
}

/** As the app sees them: with references resolved, and what the platform adds. */
function environmentOf(deployed: typeof plain) {
  const reference = /^@Microsoft\.KeyVault\(SecretUri=https:\/\/vault\.test\/secrets\/(.+)\/\)$/;
  const entries = Object.entries(settingsOf(deployed)).map(([name, value]) => [
    name,
    value.replace(reference, (_, secret) => VAULT[secret]),
  ]);
  const platform = { IDENTITY_ENDPOINT: "http://127.0.0.1:1/", IDENTITY_HEADER: "header" };
  return { ...Object.fromEntries(entries), ...platform };
}

function registeredTriggers() {
  const env = {
    ...environmentOf(plain),
    SLIPWAY_BUS__fullyQualifiedNamespace: "127.0.0.1",
    SLIPWAY_TABLES__tableServiceUri: "https://127.0.0.1:1/",
    APPLICATIONINSIGHTS_CONNECTION_STRING: undefined,
    APPLICATIONINSIGHTS_AUTHENTICATION_STRING: undefined,
  };
  const args = [
    "--import",
    "tsx",
    "test/e2e/deploy/list-functions.ts",
    resolve("dist/app/index.js"),
  ];
  const output = execFileSync(process.execPath, args, { env, encoding: "utf8" });
  return JSON.parse(output.split("\n").at(-1)!);
}

const triggers = registeredTriggers();
const queueTriggers = triggers.filter(({ type }) => type === "serviceBusTrigger");
const { timing } = readSettings(environmentOf(plain));

describe("Bicep", () => {
  // Both report on every module too. An API version with no types is a diagnostic, BCP081.
  test.each([["lint"], ["build", "--stdout"]])("%s has nothing to say", (command, ...flags) => {
    const { status, stderr } = bicep(command, "infra/main.bicep", ...flags);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  });

  test("every module is used, and none silences a diagnostic but for the vault's version", () => {
    const modules = readdirSync("infra/modules");
    const files = ["main.bicep", ...modules.map((name) => `modules/${name}`)];
    const source = files.map((file) => readFileSync(`infra/${file}`, "utf8")).join("\n");
    expect(modules.filter((name) => !source.includes(`${name}' =`))).toEqual([]);
    // Bicep 0.29, the newest on conda-forge, is older than every Key Vault API that will be served.
    const untypedVault = /#disable-next-line BCP081\n *resource (vault|telemetry) '/g;
    expect(source.replace(untypedVault, "")).not.toMatch(/#disable|\bany\(/);
  });

  test("azd passes every parameter, with the template's own defaults", () => {
    const passed = azdParameters(template);
    expect(Object.keys(passed).sort()).toEqual(Object.keys(template.parameters).sort());
    const { environmentName, location, appId } = passed;
    expect(expand(template, { environmentName, location, appId }).resources).toEqual(
      plain.resources,
    );
  });
});

describe("the template and the bundle", () => {
  test("there is a queue for each queue function, and no other", () => {
    const queues = plain.ofType("queues").map(lastName).sort();
    expect(queues).toEqual(queueTriggers.map(({ queueName }) => queueName).sort());
    expect(queues).toEqual(QUEUES.toSorted());
    expect(
      deploy({}, { replyQueues: ["replies"] })
        .ofType("queues")
        .map(lastName),
    ).toContain("replies");
  });

  test("queues keep one order, and drop nothing as a duplicate", () => {
    for (const { properties } of plain.ofType("queues")) {
      expect(properties).toMatchObject({
        enablePartitioning: false,
        requiresSession: false,
        requiresDuplicateDetection: false,
      });
    }
  });

  test("the tables are the store's", () => {
    expect(plain.ofType("tables").map(lastName).sort()).toEqual(Object.values(TABLE_NAMES).sort());
  });

  test("the settings connect everything by the app's identity, and admit only Entra", () => {
    expect(readSettings(environmentOf(plain))).toMatchObject({
      tables: { address: "https://account.table.test/", clientId: CLIENT_ID },
      bus: { address: "namespace.servicebus.test", clientId: CLIENT_ID },
      azure: { signIn: "identity", managedIdentityClientId: CLIENT_ID },
      auth: {
        tokens: [],
        entra: {
          audiences: [`api://${APP_ID}`, APP_ID],
          jwksUri: expect.stringContaining(TENANT),
        },
      },
      outbound: { allowLoopback: false },
      encryptionKey: Buffer.alloc(32, 1),
      decryptionKeys: [],
    });
  });

  test("each setting is one that the app reads, or that the host needs for its connections", () => {
    const connections = new Set(queueTriggers.map(({ connection }) => connection));
    const forHost = [...connections, "AzureWebJobsStorage"].map(
      (name) => `${String(name)}__credential`,
    );
    const settings = settingsOf(deploy({ SLIPWAY_SPARE_KEY_NAME: "key-2" }));
    for (const name of forHost) expect(settings[name]).toBe("managedidentity");
    const unread = Object.keys(settings).filter(
      (name) => !SETTING_NAMES.includes(name) && !forHost.includes(name),
    );
    expect(unread.filter((name) => !name.startsWith("AzureWebJobsStorage__"))).toEqual([]);
  });

  test("a rotation gives the app both keys", () => {
    const rotating = deploy({
      SLIPWAY_KEY_NAME: "key-2",
      SLIPWAY_SPARE_KEY_NAME: "encryption-key",
    });
    expect(readSettings(environmentOf(rotating))).toMatchObject({
      encryptionKey: Buffer.alloc(32, 2),
      decryptionKeys: [Buffer.alloc(32, 1)],
    });
  });

  test("extra settings apply, but cannot replace the key", () => {
    const extraSettings = { SLIPWAY_RESYNC_INTERVAL: "5m", SLIPWAY_ENCRYPTION_KEY: VAULT["key-2"] };
    expect(readSettings(environmentOf(deploy({}, { extraSettings })))).toMatchObject({
      timing: { resync: 5 * MINUTE },
      encryptionKey: Buffer.alloc(32, 1),
    });
  });

  test("the outputs are what the hook reads", () => {
    expect(readDeployment({ ...plain.outputs, AZURE_ENV_NAME: "prod" })).toMatchObject({
      SLIPWAY_URL: "https://site.test",
      SLIPWAY_KEY_NAME: "encryption-key",
    });
  });
});

describe("time limits", () => {
  const { functionTimeout, extensions } = readHostJson("host.json");

  test("a phase times out and saves its outcome before its lock or its function ends", () => {
    const longest = timing.phase + 2 * timing.call;
    expect(functionTimeout).toBeGreaterThan(longest);
    for (const { properties } of plain.ofType("queues")) {
      expect(minutes(properties.lockDuration)).toBeGreaterThan(longest);
    }
  });

  test("a lock is renewed for as long as a function may run, and none waits in a buffer", () => {
    expect(extensions.serviceBus.maxAutoLockRenewalDuration).toBeGreaterThan(functionTimeout);
    expect(JSON.parse(readFileSync("host.json", "utf8")).extensions.serviceBus.prefetchCount).toBe(
      0,
    );
  });

  test("Azure ends a slow request before the host would end its whole worker", () => {
    expect(functionTimeout).toBeGreaterThan(230 * SECOND);
  });
});

describe("secrets", () => {
  test("no key is fetched, none is in a setting or an output, and Slipway's is never written", () => {
    expect(JSON.stringify(template)).not.toMatch(/\blist\w*\(/);
    const shown = JSON.stringify([settingsOf(plain), plain.outputs]);
    expect(shown).not.toMatch(/InstrumentationKey|AccountKey|SharedAccess/);
    expect(plain.ofType("secrets").map(lastName)).toEqual(["application-insights"]);
  });

  test("the vault is asked in a version that Azure serves after February 2027, and uses roles", () => {
    const [vault] = plain.ofType("vaults");
    const versions = [vault, ...plain.ofType("secrets")].map(({ apiVersion }) => apiVersion);
    expect(versions).toEqual([VAULT_API, VAULT_API]);
    expect(VAULT_API >= "2026-02-01").toBe(true);
    expect(vault.properties.enableRbacAuthorization).toBe(true);
  });

  test("no service takes a key or a password", () => {
    const propertiesOf = (type: string) => plain.ofType(type).map(({ properties }) => properties);
    expect(propertiesOf("storageAccounts")).toMatchObject([{ allowSharedKeyAccess: false }]);
    expect(propertiesOf("namespaces")).toMatchObject([{ disableLocalAuth: true }]);
    expect(propertiesOf("components")).toMatchObject([{ DisableLocalAuth: true }]);
    expect(propertiesOf("workspaces")).toMatchObject([{ features: { disableLocalAuth: true } }]);
    expect(propertiesOf("vaults")).toMatchObject([{ enableRbacAuthorization: true }]);
    expect(propertiesOf("basicPublishingCredentialsPolicies")).toEqual([
      { allow: false },
      { allow: false },
    ]);
  });

  test("only the custom role reaches beyond one resource, and it can be withheld", () => {
    const wide = ({ ofType }) => ofType("roleAssignments").filter(({ scope }) => !scope);
    expect(wide(plain).map(({ properties }) => properties.roleDefinitionId)).toEqual([
      expect.stringContaining(plain.ofType("roleDefinitions")[0].name),
    ]);
    expect(wide(deploy({ SLIPWAY_MANAGE_NETWORKS: "false" }))).toEqual([]);
  });
});

describe("options", () => {
  const events = `${plain.outputs.SLIPWAY_BUS_ID}/queues/${RESOURCE_EVENTS}`;
  const destinations = ({ ofType }) =>
    ofType("eventSubscriptions").map(
      ({ properties }) => properties.deliveryWithResourceIdentity.destination.properties.resourceId,
    );

  test("drift events go to their queue, by an identity that can send to no other", () => {
    expect(destinations(plain)).toEqual([]);
    const deployed = deploy({ SLIPWAY_DRIFT_EVENTS: "true" });
    expect(destinations(deployed)).toEqual([events]);
    const granted = deployed
      .ofType("roleAssignments")
      .filter(({ properties }) => properties.principalId === "the-topic");
    expect(granted).toMatchObject([{ scope: expect.stringMatching(/queues\/resource-events$/) }]);
  });

  test("another subscription gets its own role and topic, and sends to the same queue", () => {
    const { SLIPWAY_PRINCIPAL_ID: principalId, SLIPWAY_BUS_ID: busId } = plain.outputs;
    const parameters = { name: "slipway-prod", principalId, busId };
    const other = expand(compile("infra/modules/subscription.bicep"), parameters, "other");
    expect(destinations(other)).toEqual([events]);
    expect(other.ofType("systemTopics")[0].properties.source).toBe("/subscriptions/other");
    expect(other.ofType("roleAssignments")).toMatchObject([
      { place: { subscription: "other" }, properties: { principalId } },
      { place: { subscription: SUBSCRIPTION }, properties: { principalId: "the-topic" } },
    ]);
  });

  test.each([
    [{}, false, ["networks"]],
    [{ SLIPWAY_ASSIGN_VM_ROLES: "true" }, false, ["networks"]],
    [{ SLIPWAY_MACHINES: "annotated" }, false, ["networks", "machines", "aks"]],
    [{ SLIPWAY_MACHINES: "true" }, true, ["networks", "machines", "aks"]],
    [
      { SLIPWAY_MACHINES: "true", SLIPWAY_ASSIGN_VM_ROLES: "true" },
      true,
      ["networks", "machines", "vm-roles", "aks"],
    ],
    [
      {
        SLIPWAY_MACHINES: "true",
        SLIPWAY_ASSIGN_VM_ROLES: "true",
        SLIPWAY_MANAGE_NETWORKS: "false",
      },
      true,
      [],
    ],
  ])("with %j, machines are on by default: %s, and the app gets %j", (env, onByDefault, roles) => {
    const deployed = deploy(env);
    expect(readSettings(environmentOf(deployed)).machines).toMatchObject({ onByDefault });
    const assigned = JSON.stringify(deployed.ofType("roleAssignments"));
    const granted = deployed
      .ofType("roleDefinitions")
      .filter(({ name }) => assigned.includes(name));
    expect(granted.map(({ properties }) => properties.roleName.split(" ")[1])).toEqual(roles);
  });

  test("the app may assign only the listed roles, to no person and not to itself", () => {
    const env = { SLIPWAY_MACHINES: "true", SLIPWAY_ASSIGN_VM_ROLES: "true" };
    const { properties } = deploy(env, { vmRoleIds: ["one", "two"] })
      .ofType("roleAssignments")
      .find((each) => each.properties.condition);
    const limits = (source: string) =>
      `@${source}[:RoleDefinitionId] ForAnyOfAnyValues:GuidEquals {one, two} AND @${source}[:PrincipalType] ForAnyOfAnyValues:StringEqualsIgnoreCase {'ServicePrincipal'}`;
    const notSelf = `@Request[:PrincipalId] ForAnyOfAllValues:GuidNotEquals {${properties.principalId}}`;
    expect(properties.condition.replaceAll("Microsoft.Authorization/roleAssignments", "")).toBe(
      `((!(ActionMatches{'/write'})) OR (${limits("Request")} AND ${notSelf})) AND ((!(ActionMatches{'/delete'})) OR (${limits("Resource")}))`,
    );
  });

  test.each([
    ["Microsoft.Compute/virtualMachines/delete", "annotated", true],
    ["Microsoft.Compute/virtualMachines/delete", "false", false],
    ["Microsoft.ContainerService/managedClusters/agentPools/write", "annotated", true],
    ["Microsoft.Network/networkInterfaces/write", "true", true],
  ])("drift events include %s with machines %s: %s", (operation, machines, isIncluded) => {
    const deployed = deploy({ SLIPWAY_DRIFT_EVENTS: "true", SLIPWAY_MACHINES: machines });
    const [{ properties }] = deployed.ofType("eventSubscriptions");
    const [{ values }] = properties.filter.advancedFilters;
    expect(values.some((prefix: string) => operation.startsWith(prefix))).toBe(isIncluded);
  });

  test("with machines, a rotation of AKS's certificates is the only action that is sent", () => {
    const deployed = deploy({ SLIPWAY_DRIFT_EVENTS: "true", SLIPWAY_MACHINES: "true" });
    expect(destinations(deployed)).toEqual([events, events]);
    const filters = deployed
      .ofType("eventSubscriptions")
      .map(({ properties }) => properties.filter)
      .filter(({ includedEventTypes }) => includedEventTypes.join().includes("ActionSuccess"));
    const values = [expect.stringMatching(/\/rotateClusterCertificates\/action$/)];
    expect(filters).toMatchObject([{ advancedFilters: [{ operatorType: "StringIn", values }] }]);
  });

  test("the app joins a subnet only if one is named", () => {
    const subnetOf = ({ ofType }) => ofType("sites")[0].properties.virtualNetworkSubnetId;
    expect(subnetOf(plain)).toBeNull();
    const joined = deploy({ SLIPWAY_SUBNET_ID: "/a/subnet" });
    expect([subnetOf(joined), settingsOf(joined)["SLIPWAY_SUBNET_ID"]]).toEqual([
      "/a/subnet",
      "/a/subnet",
    ]);
  });
});

describe("always-ready instances", () => {
  const groupsOf = (http: string, functions: string) =>
    deploy({ SLIPWAY_ALWAYS_READY: http, SLIPWAY_ALWAYS_READY_FUNCTIONS: functions }).ofType(
      "sites",
    )[0].properties.functionAppConfig.scaleAndConcurrency.alwaysReady;

  test.each([
    ["false", "", []],
    ["true", "", ["http"]],
    ["false", "resource-events", ["function:resource-events"]],
    ["false", "rollout-step", ["function:rollout-step"]],
    ["true", "commands, http,commands,", ["http", "function:commands"]],
  ])("with the API's %s and the functions %j, they are %j", (http, functions, names) => {
    expect(groupsOf(http, functions)).toEqual(names.map((name) => ({ name, instanceCount: 1 })));
  });

  test("a name that is not on offer is refused", () => {
    expect(() => groupsOf("true", "commands,rollout")).toThrow('does not allow "rollout"');
  });

  test("each name on offer is a function of the bundle", () => {
    const { parameters } = template.resources.find(({ name }) => name === "always-ready").properties
      .template;
    const [http, ...names] = parameters.alwaysReadyFunctions.allowedValues;
    expect(http).toBe("http");
    expect(queueTriggers.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
  });
});

describe("alerts", () => {
  const rule = (name: string) => {
    const { properties } = plain
      .ofType("scheduledQueryRules")
      .find((one) => one.name.endsWith(name));
    return { window: minutes(properties.windowSize), query: properties.criteria.allOf[0].query };
  };

  test("the stuck alert looks for the app's own words, in a log that is not sampled", () => {
    expect(rule("stuck").query).toContain(`== "${STUCK}"`);
    expect(rule("stuck").window).toBeGreaterThan(2 * timing.resync);
    const { logging } = JSON.parse(readFileSync("host.json", "utf8"));
    expect(logging.applicationInsights.samplingSettings.isEnabled).toBe(false);
  });

  test("the timer alert names the timer function", () => {
    const { name } = triggers.find(({ type }) => type === "timerTrigger");
    expect(rule("timer").query).toContain(`name == "${name}"`);
  });

  /** With the detail that the deployed app's settings give it. */
  const deployedWorld = (settings = {}) =>
    World.withIdentity({
      SLIPWAY_LOG_DETAIL: readSettings(environmentOf(plain)).telemetry.detail,
      ...settings,
    });

  /** The host takes the longest prefix of the category that host.json names. */
  function hostKeepsInformation(category: string) {
    const { logLevel } = JSON.parse(readFileSync("host.json", "utf8")).logging;
    const prefixes = Object.keys(logLevel).filter((prefix) => category.startsWith(prefix));
    const longest = prefixes.toSorted((a, b) => b.length - a.length)[0] ?? "default";
    return ["Trace", "Debug", "Information"].includes(logLevel[longest]);
  }

  test("the host passes on the app's lines, and none of its own about a successful call", () => {
    const own = ["Host.Results", "Host.Aggregator", "Host.Startup", "Function.vnet", "Azure.Core"];
    expect(own.filter(hostKeepsInformation)).toEqual([]);
    expect(hostKeepsInformation("Host.Function.Console")).toBe(true);
    expect(readSettings(environmentOf(plain)).telemetry.detail).toBe("notable");
  });

  test("the stuck alert finds its fields in the deployed app's log, in every window", async () => {
    const { query, window } = rule("stuck");
    const world = await deployedWorld();
    world.azure.addFault({ kind: "error", status: 403, times: "always" });
    await world.api.apply(azureCluster());
    await world.pass(timing.stuck + timing.resync);
    const { lines } = await ingested(world, () => world.pass(window));

    const [, message] = /line\.message\) == "(.+)"/.exec(query)!;
    const found = lines.filter((line) => line.message === message);
    expect(found.length).toBeGreaterThan(1);
    for (const [, field] of query.matchAll(/line\.(\w+)/g)) expect(found[0]).toHaveProperty(field);
  });

  test("the timer alert finds a row for each tick that ends, even with tracing off", async () => {
    const [, table, name] = /^(\w+) \| where name == "(\w+)" and tobool\(success\)$/.exec(
      rule("timer").query,
    )!;
    const world = await deployedWorld({ SLIPWAY_TRACE_RATIO: "0" });
    const rowsIn = async (duration: number) =>
      (await ingested(world, () => world.pass(duration))).ticks;
    const row = { table, name, success: true };
    expect(await rowsIn(2.5 * MINUTE)).toMatchObject([row, row]);

    world.intercept = () => Promise.reject(new Error("the tables are down"));
    expect(await rowsIn(rule("timer").window)).toEqual([]);
  });

  test.each([
    [{}, 2, 1600],
    [{ SLIPWAY_LOG_CAP_GB: "10" }, 10, 8000],
    [{ SLIPWAY_LOG_CAP_GB: "0" }, -1, 0],
  ])("with %j the workspace's cap is %i, and alerts watch any cap", (env, dailyQuotaGb, near) => {
    const { ofType } = deploy(env);
    const [workspace] = ofType("workspaces");
    expect(workspace.properties.workspaceCapping).toEqual({ dailyQuotaGb });
    const watching = (query: string) => ({
      enabled: dailyQuotaGb > 0,
      scopes: [expect.stringContaining(`/workspaces/${workspace.name}`)],
      criteria: { allOf: [{ query: expect.stringMatching(query) }] },
    });
    const rules = ofType("scheduledQueryRules").filter(({ name }) => name.includes("log-cap"));
    expect(rules.map(({ properties }) => properties)).toMatchObject([
      watching(`megabytes > ${near}$`),
      watching("OverQuota"),
    ]);
  });

  test("dead letters are watched on the bus", () => {
    expect(plain.ofType("metricAlerts")[0].properties).toMatchObject({
      scopes: [plain.outputs.SLIPWAY_BUS_ID],
      criteria: { allOf: [{ metricName: "DeadletteredMessages", threshold: 0 }] },
    });
  });
});
