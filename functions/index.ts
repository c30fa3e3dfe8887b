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
import "./network/load-balancers.ts";
