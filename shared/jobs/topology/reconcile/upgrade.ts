import {
  hasReached,
  isKubernetesVersion,
  obstacleToUpgrade,
  VERSION_REFUSED,
} from "../rules/kubernetes-version.ts";

export interface DeploymentState {
  name: string;
  /** Absent if it does not exist yet. */
  version: string | undefined;
  rollingOut: boolean;
  /** `self` defers its own upgrade, and `rest` that of the later ones too. */
  defers: "self" | "rest" | undefined;
}

export interface UpgradeState {
  /** The topology's. */
  version: string;
  controlPlane: {
    /** What Slipway has asked of it; absent if it does not exist yet, or is the user's. */
    given: string | undefined;
    /** What its provider says that it runs. */
    reported: string | undefined;
  };
  deployments: DeploymentState[];
  /** How many deployments may roll at a time. */
  concurrency: number;
}

export interface Upgrade {
  /** The version that the cluster is heading for now, which may be a stage short of the topology's. */
  goal: string;
  deployments: Map<string, string>;
  /** Why not everything has the topology's version yet. */
  holdUp?: { reason: string; message: string };
}

/** The version for each object: the control plane first, then the deployments in their order. */
export function planUpgrade(state: UpgradeState): Upgrade {
  const { version, controlPlane, deployments } = state;
  const { reported } = controlPlane;
  const stage = stageOf(state);
  const refusal = refusalOf(stage, version);
  const isBusy =
    controlPlane.given !== undefined &&
    (!hasReached(reported ?? stage, stage) ||
      deployments.some((each) => (each.version ?? stage) !== stage || each.rollingOut));
  const goal = refusal || isBusy ? stage : version;

  const arrived = reported !== undefined && hasReached(reported, goal);
  const next = arrived ? nextToUpgrade(state, goal) : [];
  // A kubelet may not be newer than its API server, so a new deployment starts on what that runs.
  const initial = arrived ? goal : (reported ?? goal);
  const versions = new Map(
    deployments.map(({ name, version: own = initial }) => [name, next.includes(name) ? goal : own]),
  );
  const upgrade = { goal, deployments: versions };
  const behind = deployments.filter(({ name }) => versions.get(name) !== goal);

  if (refusal) return { ...upgrade, holdUp: { reason: VERSION_REFUSED, message: refusal } };
  if (!arrived && (behind.length > 0 || goal !== version)) {
    const has = reported ? `reports ${reported}` : "has reported no version";
    const message = `waiting for the control plane to report ${goal} in status.version; it ${has}`;
    return { ...upgrade, holdUp: { reason: "ControlPlaneUpgradePending", message } };
  }
  if (behind.length === 0 && goal === version) return upgrade;
  return { ...upgrade, holdUp: waitingFor(deployments, behind, goal) };
}

/** The version that the cluster has, or is on its way to. The next step is measured from it. */
function stageOf({
  version,
  controlPlane: { given, reported },
  deployments,
}: UpgradeState): string {
  // A first report can show that edits ran ahead while nothing was known.
  const isOutOfReach =
    given && reported && !hasReached(reported, given) && obstacleToUpgrade(reported, given);
  if (given && !isOutOfReach) return given;
  return [reported, ...deployments.map((each) => each.version)]
    .filter((each) => each !== undefined && isKubernetesVersion(each))
    .reduce<string>((oldest, each = oldest) => (hasReached(each, oldest) ? oldest : each), version);
}

/** Admission checks each edit against the one before, but edits can come faster than upgrades. */
function refusalOf(stage: string, wanted: string): string | undefined {
  const obstacle = obstacleToUpgrade(stage, wanted);
  return obstacle && `the cluster ${obstacle}; spec.topology.version may be set back for that`;
}

function nextToUpgrade({ deployments, concurrency }: UpgradeState, goal: string): string[] {
  let rolling = deployments.filter((each) => each.version === goal && each.rollingOut).length;
  const next: string[] = [];
  for (const { name, version, defers } of deployments) {
    if (defers === "rest" || rolling >= concurrency) break;
    if (defers || version === undefined || version === goal) continue;
    next.push(name);
    rolling += 1;
  }
  return next;
}

function waitingFor(
  all: DeploymentState[],
  behind: DeploymentState[],
  goal: string,
): NonNullable<Upgrade["holdUp"]> {
  const hold = all.findIndex(({ defers }) => defers === "rest");
  const isDeferred = (each: DeploymentState): boolean =>
    each.defers !== undefined || (hold >= 0 && all.indexOf(each) > hold);
  const names = behind.map(({ name }) => name).join(", ");
  if (behind.length > 0 && behind.every(isDeferred)) {
    const message = `an annotation holds back the upgrade of ${names} to ${goal}`;
    return { reason: "MachineDeploymentsUpgradeDeferred", message };
  }
  if (behind.length === 0) {
    const message = `the next version waits until every deployment has rolled out on ${goal}`;
    return { reason: "MachineDeploymentsUpgradePending", message };
  }
  const message = `${names} will get ${goal} in order, each once the one before has rolled out`;
  return { reason: "MachineDeploymentsUpgradePending", message };
}
