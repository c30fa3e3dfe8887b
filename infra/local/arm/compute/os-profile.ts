import { invalidParameter } from "./errors.ts";
import type { OsProfile } from "./vm-schema.ts";

const CUSTOM_DATA_BYTES = 65_535;
const RESERVED_USERS = ["admin", "administrator", "root", "guest", "test", "user", "sys", "owner"];
const KEY = "linuxConfiguration.ssh.publicKeys";

/** The length-prefixed fields of a key in OpenSSH's format, or none if it is torn. */
function fieldsOf(blob: Buffer): Buffer[] {
  const fields: Buffer[] = [];
  let at = 0;
  while (at + 4 <= blob.length) {
    const end = at + 4 + blob.readUInt32BE(at);
    fields.push(blob.subarray(at + 4, end));
    at = end;
  }
  return at === blob.length ? fields : [];
}

function isPublicKey(text: string): boolean {
  const [algorithm, encoded = ""] = text.trim().split(/\s+/);
  const [name, first, modulus] = fieldsOf(Buffer.from(encoded, "base64"));
  if (name?.toString() !== algorithm) return false;
  if (algorithm === "ssh-ed25519") return first?.length === 32;
  return algorithm === "ssh-rsa" && (modulus?.length ?? 0) >= 2048 / 8;
}

function checkCustomData(text: string): void {
  const bytes = Buffer.from(text, "base64");
  if (bytes.toString("base64") === text && bytes.length <= CUSTOM_DATA_BYTES) return;
  const message = `Custom data must be in base64, and at most ${CUSTOM_DATA_BYTES} bytes before encoding.`;
  throw invalidParameter("customData", message);
}

function checkLinuxSignIn({ adminUsername, adminPassword, linuxConfiguration }: OsProfile): void {
  const keys = linuxConfiguration?.ssh?.publicKeys ?? [];
  const home = `/home/${adminUsername}/.ssh/authorized_keys`;
  if (keys.some(({ path }) => path !== home)) {
    throw invalidParameter(`${KEY}.path`, `The path of an SSH key must be ${home}.`);
  }
  if (!keys.every(({ keyData }) => isPublicKey(keyData))) {
    const message = "An SSH key must be ssh-ed25519, or ssh-rsa with 2048 bits or more.";
    throw invalidParameter(`${KEY}.keyData`, message);
  }
  if (linuxConfiguration?.disablePasswordAuthentication ? keys.length > 0 : adminPassword) return;
  const message = "A Linux VM needs a password, or an SSH key with passwords turned off.";
  throw invalidParameter("linuxConfiguration", message);
}

/** The profile of a new VM as it is read back: with its defaults, and without its secrets. */
export function acceptOsProfile(profile: OsProfile, osType: "Linux" | "Windows"): OsProfile {
  const { customData, adminPassword, ...shown } = profile;
  const longest = osType === "Linux" ? 64 : 15;
  if (!/^[a-z0-9][a-z0-9.-]*$/i.test(shown.computerName) || shown.computerName.length > longest) {
    const message = `A computer name has up to ${longest} letters, digits, dots and hyphens.`;
    throw invalidParameter("computerName", message);
  }
  if (!shown.adminUsername || RESERVED_USERS.includes(shown.adminUsername.toLowerCase())) {
    throw invalidParameter(
      "adminUsername",
      `The user name '${shown.adminUsername}' is not allowed.`,
    );
  }
  if (customData !== undefined) checkCustomData(customData);
  if (osType === "Windows") {
    if (!adminPassword) throw invalidParameter("adminPassword", "A Windows VM needs a password.");
    const windowsConfiguration = {
      provisionVMAgent: true,
      enableAutomaticUpdates: true,
      patchSettings: { patchMode: "AutomaticByOS", assessmentMode: "ImageDefault" },
      enableVMAgentPlatformUpdates: true,
      ...shown.windowsConfiguration,
    };
    return { ...shown, windowsConfiguration };
  }
  checkLinuxSignIn(profile);
  const linuxConfiguration = {
    disablePasswordAuthentication: false,
    provisionVMAgent: true,
    patchSettings: { patchMode: "ImageDefault", assessmentMode: "ImageDefault" },
    ...shown.linuxConfiguration,
  };
  return { ...shown, linuxConfiguration };
}
