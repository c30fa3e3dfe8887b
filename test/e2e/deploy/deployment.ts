import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { SUBSCRIPTION } from "../../support/manifests.ts";
import { findProgram } from "../../support/programs.ts";
import { evaluate, type Functions, type Json } from "./arm-expression.ts";

export const TENANT = "00000000-0000-4000-8000-0000000000aa";
export const APP_ID = "00000000-0000-4000-8000-0000000000bb";
export const CLIENT_ID = "00000000-0000-4000-8000-0000000000cc";
export const PRINCIPAL_ID = "00000000-0000-4000-8000-0000000000dd";

/** What Azure fills in, by type. Nothing connects to these addresses. */
const ASSIGNED = {
  userAssignedIdentities: { clientId: CLIENT_ID, principalId: PRINCIPAL_ID },
  storageAccounts: {
    primaryEndpoints: Object.fromEntries(
      ["blob", "queue", "table"].map((service) => [service, `https://account.${service}.test/`]),
    ),
  },
  namespaces: { serviceBusEndpoint: "https://namespace.servicebus.test:443/" },
  components: { ConnectionString: "InstrumentationKey=only-for-the-vault" },
  vaults: { vaultUri: "https://vault.test/" },
  sites: { defaultHostName: "site.test" },
  systemTopics: { identity: { principalId: "the-topic" } },
};

export function bicep(...args: string[]) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, DOTNET_CLI_TELEMETRY_OPTOUT: "1" };
  return spawnSync(findProgram("bicep"), [...args, "--no-restore"], { env, encoding: "utf8" });
}

export function compile(file: string) {
  const { stdout, stderr, status } = bicep("build", file, "--stdout");
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** The parameters that azd would pass, from main.parameters.json and an azd environment. */
export function azdParameters(template: Json, given: Record<string, string> = {}) {
  const env = { AZURE_ENV_NAME: "prod", AZURE_LOCATION: "westeurope", SLIPWAY_APP_ID: APP_ID };
  const text = readFileSync("infra/main.parameters.json", "utf8").replace(
    /\$\{(\w+)(?:=(.*?))?\}/g,
    (_, name, fallback = "") => ({ ...env, ...given })[name] ?? fallback,
  );
  return mapValues(JSON.parse(text).parameters, ({ value }, name) => {
    const { type } = template.parameters[name];
    if (type === "int") return Number(value);
    return type === "bool" ? value === "true" : value;
  });
}

/** The resources that a template and its modules declare, with every expression worked out. */
export function expand(template: Json, parameters: Json, subscription = SUBSCRIPTION) {
  const resources: Json[] = [];
  const outputs = visit(template, parameters, { subscription, group: "" }, resources);
  const ofType = (type: string) => resources.filter((one) => one.type.endsWith(`/${type}`));
  return { resources, outputs, ofType };
}

function visit(template: Json, parameters: Json, place: Json, resources: Json[]) {
  refuseUnlistedValues(template, parameters);
  const modules = new Map<string, Json>();
  const subscriptionId = `/subscriptions/${place.subscription}`;
  const groupId = `${subscriptionId}/resourceGroups/${place.group}`;
  const functions: Functions = {
    parameters: (name) =>
      parameters[name] ?? resolve(template.parameters[name].defaultValue, functions),
    variables: (name) => resolve(template.variables[name], functions),
    subscription: () => ({ id: subscriptionId, subscriptionId: place.subscription }),
    tenant: () => ({ tenantId: TENANT }),
    deployment: () => ({ location: "westeurope" }),
    environment: () => ({ resourceManager: "https://arm.test/" }),
    uniqueString: (...parts) => hash(parts).slice(0, 13),
    guid: (...parts) => hash(parts),
    resourceId: (...parts) => idWithin(groupId, ...parts),
    subscriptionResourceId: (...parts) => idWithin(subscriptionId, ...parts),
    extensionResourceId: idWithin,
    reference(id) {
      const [type, name] = id.split("/").slice(-2);
      return type === "deployments" ? { outputs: deploy(name) } : ASSIGNED[type];
    },
  };

  const isModule = ({ type }) => type === "Microsoft.Resources/deployments";
  function deploy(name: string) {
    if (modules.has(name)) return modules.get(name);
    const {
      properties,
      subscriptionId: other,
      resourceGroup,
    } = template.resources
      .filter(isModule)
      .find((module) => resolve(module.name, functions) === name);
    const given = mapValues(resolve(properties.parameters, functions), ({ value }) => value);
    const inner = { subscription: other ?? place.subscription, group: resourceGroup ?? "" };
    const outputs = visit(properties.template, given, resolve(inner, functions), resources);
    const wrapped = mapValues(outputs, (value) => ({ value }));
    modules.set(name, wrapped);
    return wrapped;
  }

  for (const { condition = true, copy, dependsOn: _, ...resource } of template.resources) {
    if (!resolve(condition, functions)) continue;
    if (isModule(resource)) deploy(resolve(resource.name, functions));
    else resources.push(...repeat(copy?.count ?? 1, { ...resource, place }, functions));
  }
  return mapValues(template.outputs ?? {}, ({ value }) => resolve(value, functions));
}

/** As Resource Manager, which holds each item of a list to the allowed values. */
function refuseUnlistedValues(template: Json, parameters: Json) {
  for (const [name, given] of Object.entries(parameters)) {
    const allowed = template.parameters[name]?.allowedValues;
    const refused = [given].flat().find((value) => allowed && !allowed.includes(value));
    if (refused !== undefined) throw new Error(`${name} does not allow ${JSON.stringify(refused)}`);
  }
}

function resolve(value: Json, functions: Functions): Json {
  if (typeof value === "string")
    return /^\[.*\]$/s.test(value) ? evaluate(value, functions) : value;
  if (Array.isArray(value)) return value.map((item) => resolve(item, functions));
  if (!value || typeof value !== "object") return value;
  const { copy = [], ...rest } = value;
  const lists = copy.map(({ name, count, input }) => [name, repeat(count, input, functions)]);
  return { ...mapValues(rest, (item) => resolve(item, functions)), ...Object.fromEntries(lists) };
}

function repeat(count: Json, body: Json, functions: Functions) {
  return Array.from({ length: resolve(count, functions) }, (_, index) =>
    resolve(body, { ...functions, copyIndex: () => index }),
  );
}

function idWithin(scope: string, ...[type, ...names]: string[]) {
  const [provider, ...types] = type!.split("/");
  return [scope, "providers", provider, ...types.flatMap((one, i) => [one, names[i]])].join("/");
}

function hash(parts: string[]) {
  return createHash("sha256").update(parts.join()).digest("hex");
}

function mapValues(object: Json, change: (value: Json, key: string) => Json): Json {
  return Object.fromEntries(Object.entries(object).map(([key, one]) => [key, change(one, key)]));
}
