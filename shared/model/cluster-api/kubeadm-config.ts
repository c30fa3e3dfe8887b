import { z } from "zod";
import { quotedText, flag, group, listOf } from "../fields.ts";
import { choice, text, texts, integer } from "./fields.ts";
import { kubeadmV1, kubeadmV2 } from "./kubeadm.ts";

const MANY = 1000;

/** What is done to the machine around kubeadm. It is the same in both versions. */
const firstBoot = z.lazy(() => {
  const fromSecret = group("Where it comes from.", {
    secret: z
      .strictObject({
        name: z.string().describe("The Secret's name."),
        key: z.string().describe("The key to read."),
      })
      .describe("A Secret in this namespace."),
  });
  const device = z.string().describe("The device's path.");
  const overwrite = flag("Whether one that exists is replaced.");
  return z.strictObject({
    format: choice("What reads the result.", ["cloud-config", "ignition"]),
    bootCommands: texts("Commands for early in every boot."),
    preKubeadmCommands: texts("Commands to run before kubeadm."),
    postKubeadmCommands: texts("Commands to run after kubeadm."),
    verbosity: integer("How much kubeadm logs."),
    files: listOf("Files to write.", MANY, {
      path: z.string().describe("Where it goes."),
      owner: text("Such as root:root."),
      permissions: text('Such as "0644".'),
      append: flag("Whether it is added to a file that exists."),
      encoding: choice("How the content is encoded.", ["base64", "gzip", "gzip+base64"]),
      content: text("What it holds."),
      contentFormat: choice("Whether the content is a template.", ["Raw", "Template"]),
      contentFrom: fromSecret,
    }),
    diskSetup: group("How disks are prepared.", {
      partitions: listOf("Partition tables to write.", MANY, {
        device,
        overwrite,
        tableType: choice("The type of table.", ["mbr", "gpt"]),
        layout: flag("Whether one partition fills the disk."),
        diskLayout: listOf("Several partitions.", MANY, {
          percentage: z.int32().describe("Its share of the disk."),
          partitionType: text("Its type."),
        }),
      }),
      filesystems: listOf("File systems to make.", MANY, {
        device,
        overwrite,
        filesystem: z.string().describe("Such as ext4."),
        label: text("Its label."),
        partition: text("A number, or auto, any or none."),
        replaceFS: text("A type of file system that may be replaced."),
        extraOpts: texts("More arguments for mkfs."),
      }),
    }),
    mounts: z.array(z.array(quotedText)).optional().describe("Lines of fstab, field by field."),
    ntp: group("Keeping time.", { enabled: flag("Whether it is on."), servers: texts("Servers.") }),
    users: listOf("Accounts to create.", MANY, {
      name: z.string().describe("The login name."),
      gecos: text("The full name."),
      homeDir: text("The home directory."),
      shell: text("The login shell."),
      primaryGroup: text("The main group."),
      groups: text("More groups, with commas between."),
      sudo: text("A rule for sudoers."),
      inactive: flag("Whether it is disabled."),
      lockPassword: flag("Whether its password is refused."),
      passwd: text("Its password's hash."),
      passwdFrom: fromSecret,
      sshAuthorizedKeys: texts("Its SSH public keys."),
    }),
    ignition: group("For the ignition format.", {
      containerLinuxConfig: group("A Container Linux Config.", {
        additionalConfig: text("Merged into what is generated."),
        strict: flag("Whether its warnings are errors."),
      }),
    }),
  });
});

export const kubeadmConfigSpec = {
  v1beta1: z.lazy(() =>
    firstBoot.unwrap().extend({
      ...kubeadmV1.unwrap().shape,
      useExperimentalRetryJoin: flag("Whether a failed join is tried again."),
    }),
  ),
  v1beta2: z.lazy(() => firstBoot.unwrap().extend(kubeadmV2.unwrap().shape)),
};
