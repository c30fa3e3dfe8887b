// Importing a function registers it with the host.
import "./api/http.ts";
import "./api/commands.ts";
import "./engine/timer.ts";
import "./engine/update-status.ts";
import "./engine/wake-dependents.ts";
import "./engine/delete-dependents.ts";
import "./network/resource-events.ts";
import "./network/resource-group.ts";
import "./network/vnet.ts";
import "./network/security-groups.ts";
import "./network/route-tables.ts";
import "./network/public-ips.ts";
import "./network/nat-gateways.ts";
import "./network/subnets.ts";
import "./network/vnet-peerings.ts";
import "./network/load-balancers.ts";
import "./network/private-dns.ts";
import "./network/private-endpoints.ts";
import "./network/bastion.ts";
import "./topology/infrastructure-cluster.ts";
import "./topology/control-plane.ts";
import "./topology/machine-deployments.ts";
import "./workload-cluster/check-connection.ts";
import "./etcd/etcd-poll.ts";
import "./rollout/rollout-step.ts";
import "./rollout/analysis-measure.ts";
import { startTelemetry } from "../shared/telemetry/start.ts";
import { log, settings } from "./app.ts";

// The host invokes nothing until this file has been imported, so the first invocation is traced too.
await startTelemetry(settings, log);
