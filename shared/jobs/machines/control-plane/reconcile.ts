import { Blocked } from "../../../engine/blocked.ts";
import { connectToCluster, permittedCluster } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import { controlPlaneKey } from "../../../model/cluster-api/cluster.ts";
import { describeKey, keyOf, sameKey } from "../../../model/object.ts";
import { enrolImported, requireAdopted } from "../machine/adoption.ts";
import { updateMachine } from "../machine/update.ts";
import { ensureClusterSecrets } from "../secrets/cluster-secrets.ts";
import { announceExpiry, expiryOf } from "../secrets/expiry.ts";
import { act, finishMachine, type Pass } from "./act.ts";
import { adoptCluster } from "./adoption.ts";
import { updateComponents } from "./components/update.ts";
import type { Facts } from "./decide/facts.ts";
import { nextStep } from "./decide/next-step.ts";
import { gatherFacts } from "./gather.ts";
import { inPlaceFields, ownMachines, wantedBy } from "./machines.ts";
import type { Result } from "./phase.ts";
import { readSpec } from "./problems.ts";
import { initializerOf, isReportedByProvider, type Context } from "./record.ts";
import { remediationBehind } from "./remediation-record.ts";
import { healthOf } from "./status/health.ts";
import { readSurroundings } from "./surroundings.ts";

/** One pass: read, choose one step, and take it. */
export async function reconcileControlPlane(context: Context): Promise<Result> {
  if (isReportedByProvider(context.object)) return undefined;
  const pass = await beginPass(context);
  if (!pass.cluster.metadata.deletionTimestamp) {
    if (isImported(context.object) && initializerOf(context.object) === undefined)
      return adoptCluster(pass);
    await keepUp(pass);
  }

  const facts = await gatherFacts(pass);
  context.checkpoint.health = healthOf(facts);
  let step = nextStep(facts);
  while (step.action === "readSurroundings") {
    step = nextStep({ ...facts, surroundings: await readSurroundings(context, pass) });
  }
  if (step.action === "none") return finish(pass, facts);
  if (step.action === "wait") return step;
  return { obstacle: await act(pass, step), polls: true, hasActed: true };
}

/** Every Machine is as wanted. That leaves kube-proxy and CoreDNS, and a `rolloutAfter` yet to come. */
async function finish({ context, cluster, spec }: Pass, { now, rollout }: Facts): Promise<Result> {
  const kube = await connectToCluster(context, cluster);
  const obstacle = await updateComponents(kube, context.object, spec);
  if (obstacle) return { obstacle, polls: obstacle.severity !== "Error" };
  const { after } = rollout;
  return after !== undefined && after > now ? { restsUntil: after } : undefined;
}

async function beginPass(context: Context): Promise<Pass> {
  const { object, objects } = context;
  const managed = await permittedCluster(context);
  const named = controlPlaneKey(managed.cluster);
  if (!named || !sameKey(named, keyOf(object))) {
    const message = `spec.controlPlaneRef of ${describeKey(keyOf(managed.cluster))} does not name this control plane; set it back`;
    throw new Blocked("NotReferenced", message);
  }
  const spec = readSpec(object);
  const [template, machines] = await Promise.all([
    objects.get(spec.template),
    ownMachines(objects, object),
  ]);
  const wanted = wantedBy(spec, context.clock.now(), template);
  return { ...managed, context, spec, wanted, template, machines };
}

/** What is due in every pass, whatever the next step is. */
async function keepUp(pass: Pass): Promise<void> {
  const { context, cluster, wanted, machines } = pass;
  const { object, checkpoint } = context;
  // Until there is an initializer, the cluster may be someone else's, and so may its Secrets.
  if (initializerOf(object) === undefined) return;
  await context.saveCheckpoint();
  try {
    const authorities = await ensureClusterSecrets(context, cluster, object, { initialized: true });
    checkpoint.certificates = "Available";
    const expiry = expiryOf({ ...pass, controlPlane: object, authorities }, context.clock.now());
    announceExpiry(context, checkpoint.expiry, expiry);
    checkpoint.expiry = expiry;
  } catch (error) {
    if (error instanceof Blocked) {
      const { severity, reason, message } = error;
      checkpoint.certificates = { severity, reason, message };
    }
    throw error;
  }
  await enrolImported(
    context,
    cluster,
    machines.map((machine) => machine.object),
  );
  if (machines.some(({ name }) => name === checkpoint.making?.name)) await finishMachine(pass);
  for (const machine of machines) {
    const made = { machine, replaces: remediationBehind(machine) };
    await updateMachine(context, machine, inPlaceFields(object, wanted, made));
  }
  requireAdopted(machines);
}
