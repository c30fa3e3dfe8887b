import { z } from "zod";
import { durationText } from "../duration.ts";
import { quotedText, flag, group, listOf } from "../fields.ts";
import { choice, textsByName, text, texts, integer } from "./fields.ts";

// kubeadm's own three documents, as a KubeadmConfig holds them.

const MANY = 1000;
const ARGS = "More command-line flags.";
const CLUSTER = "Settings for the whole cluster.";
const INIT = "Settings for the first control plane machine.";
const JOIN = "Settings for every other machine.";

const environment = z.lazy(() => {
  const optional = flag("Whether it may be missing.");
  const key = z.string().describe("The key to read.");
  const entry = { name: text("The object's name."), key, optional };
  return z.strictObject({
    name: z.string().describe("The variable's name."),
    value: text("Its value."),
    valueFrom: group("Where its value comes from.", {
      configMapKeyRef: group("A ConfigMap.", entry),
      secretKeyRef: group("A Secret.", entry),
      fieldRef: group("A field of the pod.", {
        apiVersion: text("The version that the path is in."),
        fieldPath: z.string().describe("The field's path."),
      }),
      fileKeyRef: group("A file of variables.", {
        volumeName: z.string().describe("The volume that holds it."),
        path: z.string().describe("Its path in that volume."),
        key,
        optional,
      }),
      resourceFieldRef: group("A container's request or limit.", {
        containerName: text("The container."),
        resource: z.string().describe("Such as limits.cpu."),
        divisor: z.union([z.number(), z.string()]).optional().describe("The unit."),
      }),
    }),
  });
});

/** The fields that are the same in both versions. */
const parts = z.lazy(() => {
  const extraEnvs = z.array(environment).optional().describe("More environment variables.");
  const image = {
    imageRepository: text("The registry that its image comes from."),
    imageTag: text("Its image's tag."),
  };
  const localAPIEndpoint = group("Where this machine's API server listens.", {
    advertiseAddress: text("Its address."),
    bindPort: integer("Its port."),
  });
  const steps = {
    patches: group("Patches to what kubeadm writes.", { directory: text("Where they are.") }),
    skipPhases: texts("The phases of kubeadm to leave out."),
  };
  return z.object({
    component: z.object({
      extraEnvs,
      extraVolumes: listOf("Host paths to mount.", MANY, {
        name: z.string().describe("The volume's name."),
        hostPath: z.string().describe("The path on the host."),
        mountPath: z.string().describe("The path in the pod."),
        pathType: text("Such as File or DirectoryOrCreate."),
        readOnly: flag("Whether the pod may only read it."),
      }),
    }),
    localEtcd: z.object({
      ...image,
      extraEnvs,
      dataDir: text("Where its data is kept."),
      serverCertSANs: texts("More names for its serving certificate."),
      peerCertSANs: texts("More names for its peer certificate."),
    }),
    externalEtcd: group("An etcd that runs elsewhere.", {
      endpoints: z.array(z.string()).describe("Its members' URLs."),
      caFile: z.string().describe("The path of its CA."),
      certFile: z.string().describe("The path of a client certificate."),
      keyFile: z.string().describe("The path of that certificate's key."),
    }),
    cluster: z.object({
      controlPlaneEndpoint: text("The API's stable host and port."),
      certificatesDir: text("Where certificates are kept."),
      certificateValidityPeriodDays: integer("How long a certificate lasts."),
      caCertificateValidityPeriodDays: integer("How long a CA lasts."),
      encryptionAlgorithm: choice("The type of key.", [
        "ECDSA-P256",
        "ECDSA-P384",
        "RSA-2048",
        "RSA-3072",
        "RSA-4096",
      ]),
      dns: group("CoreDNS.", image),
      imageRepository: text("The registry that the control plane's images come from."),
      featureGates: z.record(z.string(), z.boolean()).optional().describe("kubeadm's features."),
    }),
    node: z.object({
      name: text("The Node's name."),
      criSocket: text("The container runtime's socket."),
      ignorePreflightErrors: texts("Checks that may fail."),
      imagePullPolicy: choice("When images are pulled.", ["Always", "IfNotPresent", "Never"]),
      imagePullSerial: flag("Whether they are pulled one at a time."),
      taints: listOf("The Node's taints.", MANY, {
        key: z.string().describe("The taint's key."),
        value: text("The taint's value."),
        effect: z.string().describe("What it does to pods."),
        timeAdded: text("When it was set."),
      }),
    }),
    token: z.object({
      token: z.string().describe("The token itself."),
      description: text("What it is for."),
      expires: text("When it ends."),
      groups: texts("The groups that it signs in as."),
      usages: texts("What it may be used for."),
    }),
    init: z.object({ ...steps, localAPIEndpoint }),
    join: z.object({
      ...steps,
      caCertPath: text("The path of the cluster's CA."),
      controlPlane: group("Joins as a control plane machine.", { localAPIEndpoint }),
    }),
  });
});

const discovery = z.lazy(() =>
  z.strictObject({
    tlsBootstrapToken: text("The token with which the kubelet asks for its certificate."),
    bootstrapToken: group("Finds the cluster with a token.", {
      token: text("The token itself."),
      apiServerEndpoint: text("The API's host and port."),
      caCertHashes: texts("Hashes of the CAs to trust."),
      unsafeSkipCAVerification: flag("Whether any CA is trusted."),
    }),
    file: group("Finds the cluster with a kubeconfig.", {
      kubeConfigPath: z.string().describe("Its path or URL."),
      kubeConfig: group("A kubeconfig to write there.", {
        cluster: group("The server.", {
          server: text("Its URL."),
          tlsServerName: text("The name on its certificate."),
          certificateAuthorityData: text("Its CA, in base64."),
          insecureSkipTLSVerify: flag("Whether any certificate is trusted."),
          proxyURL: text("A proxy to reach it through."),
        }),
        user: group("How to sign in.", {
          authProvider: group("A built-in plugin.", {
            name: z.string().describe("Its name."),
            config: textsByName("Its settings."),
          }),
          exec: group("A program that prints a credential.", {
            command: z.string().describe("The program."),
            args: texts("Its arguments."),
            env: listOf("Its environment.", MANY, {
              name: z.string().describe("The variable's name."),
              value: quotedText.describe("Its value."),
            }),
            apiVersion: text("The version of the credential."),
            provideClusterInfo: flag("Whether it is told about the server."),
          }),
        }),
      }),
    }),
  }),
);

export const kubeadmV1 = z.lazy(() => {
  const { component, localEtcd, externalEtcd, cluster, node, token, init, join } =
    parts.unwrap().shape;
  const typed = { apiVersion: text("Has no effect."), kind: text("Has no effect.") };
  const extraArgs = textsByName(ARGS);
  const pod = { ...component.shape, extraArgs };
  const nodeRegistration = group("The Node.", { ...node.shape, kubeletExtraArgs: extraArgs });
  return z.strictObject({
    clusterConfiguration: group(CLUSTER, {
      ...typed,
      ...cluster.shape,
      clusterName: text("The cluster's name."),
      kubernetesVersion: text("The control plane's version."),
      networking: group("The network inside Kubernetes.", {
        podSubnet: text("Where pod addresses come from."),
        serviceSubnet: text("Where Service addresses come from."),
        dnsDomain: text("The DNS domain of Services."),
      }),
      apiServer: group("The API server.", {
        ...pod,
        certSANs: texts("More names for its certificate."),
        timeoutForControlPlane: durationText.optional().describe("How long it may take to start."),
      }),
      controllerManager: group("The controller manager.", pod),
      scheduler: group("The scheduler.", pod),
      etcd: group("etcd.", {
        local: group("A member on each machine.", { ...localEtcd.shape, extraArgs }),
        external: externalEtcd,
      }),
    }),
    initConfiguration: group(INIT, {
      ...typed,
      ...init.shape,
      nodeRegistration,
      bootstrapTokens: listOf("Tokens to create.", MANY, {
        ...token.shape,
        ttl: durationText.optional().describe("How long it lasts."),
      }),
    }),
    joinConfiguration: group(JOIN, {
      ...typed,
      ...join.shape,
      nodeRegistration,
      discovery: group("How it finds the cluster.", {
        ...discovery.unwrap().shape,
        timeout: durationText.optional().describe("How long that may take."),
      }),
    }),
  });
});

export const kubeadmV2 = z.lazy(() => {
  const { component, localEtcd, externalEtcd, cluster, node, token, init, join } =
    parts.unwrap().shape;
  const extraArgs = listOf(ARGS, MANY, {
    name: z.string().describe("The flag, without its dashes."),
    value: quotedText.describe("Its value."),
  });
  const pod = { ...component.shape, extraArgs };
  const nodeRegistration = group("The Node.", { ...node.shape, kubeletExtraArgs: extraArgs });
  const timeouts = group("How long kubeadm waits.", {
    controlPlaneComponentHealthCheckSeconds: integer("For the control plane to be healthy."),
    kubeletHealthCheckSeconds: integer("For the kubelet to be healthy."),
    kubernetesAPICallSeconds: integer("For a call to the API."),
    etcdAPICallSeconds: integer("For a call to etcd."),
    tlsBootstrapSeconds: integer("For the kubelet's certificate."),
    discoverySeconds: integer("To find the cluster."),
  });
  return z.strictObject({
    clusterConfiguration: group(CLUSTER, {
      ...cluster.shape,
      apiServer: group("The API server.", {
        ...pod,
        certSANs: texts("More names for its certificate."),
      }),
      controllerManager: group("The controller manager.", pod),
      scheduler: group("The scheduler.", pod),
      etcd: group("etcd.", {
        local: group("A member on each machine.", { ...localEtcd.shape, extraArgs }),
        external: externalEtcd,
      }),
    }),
    initConfiguration: group(INIT, {
      ...init.shape,
      nodeRegistration,
      timeouts,
      bootstrapTokens: listOf("Tokens to create.", MANY, {
        ...token.shape,
        ttlSeconds: integer("How long it lasts."),
      }),
    }),
    joinConfiguration: group(JOIN, {
      ...join.shape,
      nodeRegistration,
      timeouts,
      discovery: discovery.optional().describe("How it finds the cluster."),
    }),
  });
});
