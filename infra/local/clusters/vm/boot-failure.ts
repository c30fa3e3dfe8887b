export type FailureReason =
  | "InvalidCloudConfig"
  | "NoKubeadmCommand"
  | "InvalidKubeadmConfig"
  | "InvalidPki"
  | "SecondInit"
  | "EndpointUnreachable"
  | "UnknownToken"
  | "WrongCaHash"
  | "NodeExists"
  | "EtcdJoinFailed"
  | "Stopped"
  | "Fault";

/** Why a VM will never be a Node. The message quotes nothing of customData that could be secret. */
export class BootFailure extends Error {
  override readonly name = "BootFailure";

  constructor(
    readonly reason: FailureReason,
    message: string,
  ) {
    super(message);
  }
}
