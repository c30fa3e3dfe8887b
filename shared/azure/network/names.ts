interface NameRule {
  pattern: RegExp;
  /** Completes "use …". */
  advice: string;
}

const NETWORK_CHARACTERS =
  'letters, digits, "_", "." or "-", starting with a letter or digit and not ending in "." or "-"';

const NETWORK_NAME: NameRule = {
  pattern: /^[a-z\d]([\w.-]{0,78}\w)?$/i,
  advice: `1 to 80 ${NETWORK_CHARACTERS}`,
};

const LONGER_NETWORK_NAME: NameRule = {
  pattern: /^[a-z\d][\w.-]{0,62}\w$/i,
  advice: `2 to 64 ${NETWORK_CHARACTERS}`,
};

const RULES = {
  "resource group": {
    pattern: /^[\p{L}\p{Nd}_().-]{0,89}[\p{L}\p{Nd}_()-]$/u,
    advice: '1 to 90 letters, digits, "_", ".", "-" or parentheses, not ending in "."',
  },
  VNet: LONGER_NETWORK_NAME,
  "private endpoint": LONGER_NETWORK_NAME,
  subnet: NETWORK_NAME,
  peering: NETWORK_NAME,
  "security group": NETWORK_NAME,
  "security rule": NETWORK_NAME,
  "route table": NETWORK_NAME,
  "NAT gateway": NETWORK_NAME,
  "public IP": NETWORK_NAME,
  "load balancer": NETWORK_NAME,
  "load balancer rule": NETWORK_NAME,
  frontend: NETWORK_NAME,
  "backend pool": NETWORK_NAME,
  "bastion host": NETWORK_NAME,
  "network interface": NETWORK_NAME,
  "private link connection": NETWORK_NAME,
  DNS: {
    pattern: /^(?=.{3,253}$)[a-z][a-z\d-]{1,61}[a-z\d](\.[a-z\d-]{1,63})*$/,
    advice:
      'a first label of 3 to 63 lowercase letters, digits or "-", starting with a letter and not ending in "-"',
  },
  "private DNS zone": {
    pattern: /^(?=.{3,253}$)[\w-]{1,63}(\.[\w-]{1,63}){1,33}$/,
    advice: 'two or more labels joined by ".", such as cluster.example.com',
  },
} satisfies Record<string, NameRule>;

/** What a name is for, in the words that messages use. */
export type NameType = keyof typeof RULES;

/** Why Azure would refuse this name, or undefined. A name that passes is safe in an ARM path. */
export function nameProblem(type: NameType, name: string): string | undefined {
  const { pattern, advice } = RULES[type];
  if (pattern.test(name)) return undefined;
  return `${quote(name)} is not a valid ${type} name in Azure; use ${advice}`;
}

/** Azure ignores case in names and ids. */
export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

/** `West Europe` → `westeurope`. */
export function canonicalLocation(location: string): string {
  return location.replaceAll(" ", "").toLowerCase();
}

function quote(name: string): string {
  return JSON.stringify(name.length > 100 ? `${name.slice(0, 100)}…` : name);
}
