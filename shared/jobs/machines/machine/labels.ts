// The labels and annotations of Machines. All but the last two are Cluster API's.

export const SET_NAME = "cluster.x-k8s.io/set-name";
export const DEPLOYMENT_NAME = "cluster.x-k8s.io/deployment-name";

/** Makes a Machine the first to go when its owner scales down. */
export const DELETE_MACHINE = "cluster.x-k8s.io/delete-machine";
export const EXCLUDE_DRAINING = "machine.cluster.x-k8s.io/exclude-node-draining";
export const EXCLUDE_VOLUME_WAIT = "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach";

/** Prefixes of the annotations that hold a deletion until their owners remove them. */
export const PRE_DRAIN_HOOK = "pre-drain.delete.hook.machine.cluster.x-k8s.io";
export const PRE_TERMINATE_HOOK = "pre-terminate.delete.hook.machine.cluster.x-k8s.io";

/** An owner sets this on what no longer matches its template. The value says what differs. */
export const OUTDATED = "machines.slipway.dev/outdated";
/** The keys of the labels and annotations that came from the owner, so that it can take them back. */
export const INHERITED = "machines.slipway.dev/inherited";
