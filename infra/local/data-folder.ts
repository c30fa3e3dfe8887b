import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { SECOND } from "../../shared/runtime/clock.ts";
import { type Certificates, createCertificates, needsRenewal } from "./certificates.ts";
import { PRIVATE_FOLDER, readIfPresent, writePrivateFile } from "./private-file.ts";
import { isLocked, lockFolder } from "./process-lock.ts";

const FORMAT = 1;
/** Long enough for a stack that was just told to stop. */
const LOCK_WAIT = SECOND;

const FILES = {
  state: "state",
  ca: "ca.pem",
  kubeconfig: "kubeconfig",
  endpoints: "endpoints.json",
  log: "slipway.log",
};

const armMode = z.enum(["simulator", "azure"]);
const versioned = z.looseObject({ format: z.number() });
const stackRecord = z.object({
  format: z.literal(FORMAT),
  mode: armMode,
  secrets: z.object({ apiToken: z.string(), encryptionKey: z.string(), busKey: z.string() }),
  certificates: z.object({ ca: z.string(), cert: z.string(), key: z.string() }),
  ports: z.object({
    arm: z.number().optional(),
    bus: z.number().optional(),
    clusters: z.number().optional(),
  }),
});

export type ArmMode = z.infer<typeof armMode>;
type StackRecord = z.infer<typeof stackRecord>;

export interface DataFolder {
  paths: Record<keyof typeof FILES, string>;
  secrets: StackRecord["secrets"];
  certificates: Certificates;
  /** The ports of the previous start. */
  ports: StackRecord["ports"];
  rememberPorts(ports: StackRecord["ports"]): void;
  /** Resolves if the folder is removed or taken over. */
  lost: Promise<Error>;
  release(): Promise<void>;
}

/** Takes a data folder for this process, setting it up if it is new. */
export async function openDataFolder(dataDir: string, mode: ArmMode): Promise<DataFolder> {
  const root = resolve(dataDir);
  const paths = {
    state: join(root, FILES.state),
    ca: join(root, FILES.ca),
    kubeconfig: join(root, FILES.kubeconfig),
    endpoints: join(root, FILES.endpoints),
    log: join(root, FILES.log),
  };
  const recordPath = join(paths.state, "stack.json");
  if (!existsSync(recordPath)) prepare(root);

  let onLost: (error: Error) => void;
  const lost = new Promise<Error>((report) => (onLost = report));
  const release = await lockFolder(paths.state, {
    timeout: LOCK_WAIT,
    onLost: (error) => onLost(error),
  });
  try {
    const record = readRecord(recordPath) ?? (await newRecord(mode));
    if (record.mode !== mode) {
      const advice = `pass --arm ${record.mode}, or choose another folder with --data`;
      throw new Error(`${root} was made with --arm ${record.mode}, not --arm ${mode}: ${advice}`);
    }
    if (needsRenewal(record.certificates)) record.certificates = await createCertificates();
    const rememberPorts = (ports: StackRecord["ports"]): void => {
      writePrivateFile(recordPath, `${JSON.stringify({ ...record, ports }, null, 2)}\n`);
    };
    rememberPorts(record.ports);
    writePrivateFile(paths.ca, record.certificates.ca);
    return { ...record, paths, rememberPorts, lost, release };
  } catch (error) {
    await release();
    throw error;
  }
}

/** A stack that is "changing" holds the folder and does not serve: it is starting, or stopping. */
export function stackStateIn(dataDir: string): "serving" | "changing" | "absent" {
  if (!isLocked(join(dataDir, FILES.state))) return "absent";
  return existsSync(join(dataDir, FILES.endpoints)) ? "serving" : "changing";
}

/** The folder may hold other files, as ~/.kube does, and those must survive. */
function prepare(root: string): void {
  mkdirSync(root, { recursive: true, mode: PRIVATE_FOLDER });
  const present = readdirSync(root);
  const clash = [FILES.ca, FILES.kubeconfig, FILES.endpoints].find((name) =>
    present.includes(name),
  );
  if (clash) {
    const advice = "choose an empty folder with --data";
    throw new Error(`${root} is not a Slipway data folder, and has a ${clash} already: ${advice}`);
  }
  if (!present.includes(".gitignore")) {
    const ours = [".gitignore", ...Object.values(FILES), `${FILES.log}.1`].map(
      (name) => `/${name}`,
    );
    const patterns = present.length === 0 ? ["*"] : ours;
    writePrivateFile(join(root, ".gitignore"), `${patterns.join("\n")}\n`);
  }
  mkdirSync(join(root, FILES.state), { recursive: true, mode: PRIVATE_FOLDER });
}

function readRecord(path: string): StackRecord | undefined {
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  let format: number;
  try {
    const found = versioned.parse(JSON.parse(text));
    if (found.format === FORMAT) return stackRecord.parse(found);
    format = found.format;
  } catch (cause) {
    throw new Error(`${path} is damaged: restore it, or choose another folder with --data`, {
      cause,
    });
  }
  throw new Error(`${path} has format ${format}, and this Slipway reads only ${FORMAT}`);
}

async function newRecord(mode: ArmMode): Promise<StackRecord> {
  return {
    format: FORMAT,
    mode,
    secrets: {
      apiToken: randomBytes(32).toString("hex"),
      encryptionKey: randomBytes(32).toString("base64"),
      busKey: randomBytes(32).toString("base64"),
    },
    certificates: await createCertificates(),
    ports: {},
  };
}
