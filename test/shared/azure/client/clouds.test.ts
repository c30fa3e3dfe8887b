import { expect, it } from "vitest";
import { armOriginOf, CLOUDS } from "../../../../shared/azure/client/clouds.ts";
import { ADDRESS, PRINCIPAL, scriptedArm } from "./scripted-arm.ts";

it.each([
  ["AzurePublicCloud", "https://management.azure.com"],
  ["AzureUSGovernmentCloud", "https://management.usgovcloudapi.net"],
  ["AzureChinaCloud", "https://management.chinacloudapi.cn"],
] as const)("%s has its own ARM, and gets a token for that alone", async (name, origin) => {
  const { connect, scopes } = scriptedArm({ status: 200, body: {} });

  await connect(PRINCIPAL, CLOUDS[name]).get(ADDRESS);

  expect(scopes).toEqual([`${origin}/.default`]);
  expect(armOriginOf(CLOUDS[name], { armEndpoint: undefined })).toBe(origin);
});
