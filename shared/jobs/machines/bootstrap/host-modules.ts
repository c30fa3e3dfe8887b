import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { ConfigSpec, ConfigUser } from "./spec.ts";

type DiskSetup = NonNullable<ConfigSpec["diskSetup"]>;
type Partition = NonNullable<DiskSetup["partitions"]>[number];
type Filesystem = NonNullable<DiskSetup["filesystems"]>[number];

/** MBR's codes, in hexadecimal digits. cloud-init pads them with zeros to get GPT's. */
export const PARTITION_TYPES = new Map<string, string | number>([
  ["Linux", 83],
  ["LinuxSwap", 82],
  ["LinuxExtended", 85],
  ["LinuxRAID", "fd"],
  ["LVM", "8e"],
  ["Fat32", "0b"],
  ["NTFS", "07"],
]);

/** cloud-init's modules for disks, users and time. Its schema refuses an empty list. */
export function hostModules({ diskSetup, mounts, users, ntp }: ConfigSpec): JsonObject {
  const partitions = unlessEmpty(diskSetup?.partitions);
  return {
    ntp: ntp && { enabled: ntp.enabled, servers: unlessEmpty(ntp.servers) },
    users: unlessEmpty(users)?.map(user),
    disk_setup: partitions && Object.fromEntries(partitions.map((one) => [one.device, table(one)])),
    fs_setup: unlessEmpty(diskSetup?.filesystems)?.map(filesystem),
    mounts: unlessEmpty(mounts),
  };
}

export function unlessEmpty<T>(list: T[] | undefined): T[] | undefined {
  return list?.length ? list : undefined;
}

function user(given: ConfigUser): JsonObject {
  return {
    name: given.name,
    gecos: given.gecos,
    homedir: given.homeDir,
    shell: given.shell,
    primary_group: given.primaryGroup,
    groups: given.groups,
    sudo: given.sudo,
    passwd: given.passwd,
    lock_passwd: given.lockPassword,
    // cloud-init's own `inactive` is a number of days, and it ignores `true`.
    expiredate: given.inactive ? "1970-01-02" : undefined,
    ssh_authorized_keys: unlessEmpty(given.sshAuthorizedKeys),
  };
}

function table({ tableType, layout, diskLayout, overwrite }: Partition): JsonObject {
  const parts = unlessEmpty(diskLayout)?.map(({ percentage, partitionType: type }) =>
    type ? [percentage, PARTITION_TYPES.get(type) ?? type] : percentage,
  );
  return { table_type: tableType, layout: parts ?? layout, overwrite };
}

function filesystem(given: Filesystem): JsonObject {
  const { partition = "" } = given;
  return {
    label: given.label,
    filesystem: given.filesystem,
    device: given.device,
    partition: /^\d+$/.test(partition) ? Number(partition) : given.partition,
    overwrite: given.overwrite,
    replace_fs: given.replaceFS,
    extra_opts: unlessEmpty(given.extraOpts),
  };
}
