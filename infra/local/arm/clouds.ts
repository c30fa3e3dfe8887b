/** What differs between Azure's clouds. The simulator stands in for all of them at once. */
export interface Cloud {
  /** The DNS suffix of a public IP's name. */
  dnsSuffix: string;
  armAudiences: string[];
  /** The audience of a managed identity's token that is exchanged for an application's token. */
  exchangeAudience: string;
}

const PUBLIC: Cloud = {
  dnsSuffix: "cloudapp.azure.com",
  armAudiences: ["https://management.azure.com", "https://management.core.windows.net"],
  exchangeAudience: "api://AzureADTokenExchange",
};

const US_GOVERNMENT: Cloud = {
  dnsSuffix: "cloudapp.usgovcloudapi.net",
  armAudiences: [
    "https://management.usgovcloudapi.net",
    "https://management.core.usgovcloudapi.net",
  ],
  exchangeAudience: "api://AzureADTokenExchangeUSGov",
};

const CHINA: Cloud = {
  dnsSuffix: "cloudapp.chinacloudapi.cn",
  armAudiences: ["https://management.chinacloudapi.cn", "https://management.core.chinacloudapi.cn"],
  exchangeAudience: "api://AzureADTokenExchangeChina",
};

export const CLOUDS = [PUBLIC, US_GOVERNMENT, CHINA];

export function cloudOfRegion(location: string): Cloud {
  if (/^us(gov|dod)/.test(location)) return US_GOVERNMENT;
  return location.startsWith("china") ? CHINA : PUBLIC;
}

export function cloudOfAudience(audience: string): Cloud | undefined {
  return CLOUDS.find(({ armAudiences }) => armAudiences.includes(audience.replace(/\/+$/, "")));
}
