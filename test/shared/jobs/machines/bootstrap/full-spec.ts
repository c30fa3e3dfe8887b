const HOST = '{{ ds.meta_data["local_hostname"] }}';

/** Texts that YAML, Jinja or a shell could each take for something else. */
export const AWKWARD_TEXTS = [
  'for each in "${list[@]}"; do echo ${#list[@]}; done',
  "docker inspect --format '{{.Id}}' {% raw %} {# note",
  "yes",
  "0644",
  "1:30",
  "=",
  "<<",
  "0o17",
  "2026-01-01",
  "a: b\nruncmd:\n- reboot\n",
  "  indented\n\n\n",
  " \n",
  "\n  \n a",
  "\ttabbed\n\tlines\n",
  "windows\r\nlines\r\n",
  "Grüße \u2028 \u0085 \u{1F680} \0",
  "---\n...\n",
];

/** A v1beta2 spec with all that both of kubeadm's versions take, and with `isRecent`, all that v1beta4 does. */
export function fullSpec({ isRecent }: { isRecent: boolean }) {
  const recent = (fields: object) => (isRecent ? fields : {});
  const extraEnvs = recent({ extraEnvs: [{ name: "GOGC", value: "50" }] });
  const component = {
    ...extraEnvs,
    extraArgs: [{ name: "profiling", value: "false" }],
    extraVolumes: [
      { name: "a", hostPath: "/a", mountPath: "/a", pathType: "DirectoryOrCreate", readOnly: true },
    ],
  };
  const steps = {
    patches: { directory: "/etc/patches" },
    skipPhases: ["preflight"],
    nodeRegistration: {
      name: HOST,
      criSocket: "unix:///run/containerd/containerd.sock",
      ignorePreflightErrors: ["NumCPU"],
      imagePullPolicy: "Never",
      kubeletExtraArgs: [{ name: "node-labels", value: `host=${HOST}` }],
      taints: [{ key: "dedicated", value: "true", effect: "NoSchedule" }],
      ...recent({ imagePullSerial: false }),
    },
    timeouts: {
      controlPlaneComponentHealthCheckSeconds: 90,
      ...recent({
        kubeletHealthCheckSeconds: 1,
        kubernetesAPICallSeconds: 2,
        etcdAPICallSeconds: 3,
        tlsBootstrapSeconds: 4,
        discoverySeconds: 3601,
      }),
    },
  };
  const localAPIEndpoint = { advertiseAddress: "10.0.0.4", bindPort: 443 };
  return {
    clusterConfiguration: {
      apiServer: { ...component, certSANs: ["api.example.test"] },
      controllerManager: component,
      scheduler: component,
      etcd: {
        local: { ...extraEnvs, dataDir: "/etcd", imageTag: "3.5.16-0", peerCertSANs: ["peer"] },
      },
      dns: { imageRepository: "registry.example.test", imageTag: "v1.11.3" },
      imageRepository: "registry.example.test",
      certificatesDir: "/etc/pki",
      caCertificateValidityPeriodDays: 400,
      ...recent({ encryptionAlgorithm: "ECDSA-P256", certificateValidityPeriodDays: 30 }),
    },
    initConfiguration: { ...steps, localAPIEndpoint },
    joinConfiguration: { ...steps, caCertPath: "/etc/pki/ca.crt" },
    bootCommands: ["echo early"],
    preKubeadmCommands: AWKWARD_TEXTS,
    postKubeadmCommands: [`echo "${HOST}" 'is up'`],
    verbosity: 5,
    files: [
      ...AWKWARD_TEXTS.map((content, index) => ({ path: `/etc/text-${index}`, content })),
      { path: "/etc/hosts", append: true, owner: "root:root", permissions: "0644", content: "x" },
      { path: "/etc/packed", encoding: "gzip+base64", content: "H4sIAAAAAAAAAwMAAAAAAAAAAAA=" },
    ],
    diskSetup: {
      partitions: [
        { device: "/dev/sdc", tableType: "gpt", layout: true, overwrite: false },
        {
          device: "/dev/sdd",
          diskLayout: [{ percentage: 70 }, { percentage: 30, partitionType: "LinuxSwap" }],
        },
      ],
      filesystems: [
        {
          device: "/dev/sdc",
          filesystem: "ext4",
          label: "a",
          partition: "auto",
          extraOpts: ["-F"],
        },
      ],
    },
    mounts: [["LABEL=a", "/a", "ext4", "defaults", "0", "2"]],
    ntp: { enabled: true, servers: ["time.example.test"] },
    users: [
      {
        name: "ops",
        gecos: "On call",
        homeDir: "/home/ops",
        shell: "/bin/bash",
        primaryGroup: "ops",
        groups: "adm, sudo",
        sudo: "ALL=(ALL) NOPASSWD:ALL",
        inactive: true,
        lockPassword: false,
        passwd: "$6$made-up",
        sshAuthorizedKeys: ["ssh-ed25519 AAAA ops"],
      },
    ],
  };
}
