import { methodNotAllowed } from "../errors.ts";
import { type ArmResponse, reply } from "../http.ts";
import { type Azure, type Call, jsonBody, refuseWhileDeleting } from "../resources/call.ts";
import { parseDefinition, refuseMove, requireLocation } from "../resources/envelope.ts";
import { locate, type Target } from "../resources/target.ts";
import { type Resource, withChild } from "../state/model.ts";
import { DURATIONS } from "./durations.ts";
import { computeError, notAllowed } from "./errors.ts";
import { EXTENSION, type Vm } from "./model.ts";
import { renderExtension } from "./render.ts";
import { accepted, deletionOf, pollingHeaders, startWork } from "./replies.ts";
import { refuseWhileVmDeleting } from "./serve-vm.ts";
import { extension as type } from "./types.ts";

export function serveExtension(azure: Azure, call: Call): ArmResponse {
  const target = locate(azure.state, call.path, EXTENSION);
  const { id, existing } = target;
  const vm = target.root as Vm;
  if (call.method === "GET") {
    if (!existing)
      throw computeError(404, "NotFound", `There is no extension ${id}.`, "extensionName");
    return reply(200, renderExtension(existing, vm));
  }
  if (call.method === "PUT") return put(azure, call, target, vm);
  if (call.method !== "DELETE") throw methodNotAllowed(call.method, call.path);
  if (!existing) return reply(204);
  requireRunning(vm);
  const timing = DURATIONS.deleteExtension;
  const root = withChild(vm, { ...existing, state: "Deleting" });
  const superseded = azure.state.running(id).filter((other) => other.target === id);
  const operation =
    deletionOf(azure, id) ??
    startWork(azure, call, { type, root, target: id, action: "delete", timing, superseded });
  return accepted(azure, call, operation, timing);
}

function requireRunning(vm: Vm): void {
  refuseWhileVmDeleting(vm);
  if (vm.properties.power === "running") return;
  throw notAllowed(`The extensions of ${vm.id} cannot change while it is not running.`);
}

function put(azure: Azure, call: Call, { id, name, group, existing }: Target, vm: Vm): ArmResponse {
  refuseWhileDeleting(group);
  const definition = parseDefinition(jsonBody(call));
  refuseMove(requireLocation(definition), vm);
  requireRunning(vm);
  if (!vm.properties.model.osProfile.allowExtensionOperations)
    throw notAllowed(`${vm.id} does not allow extensions.`);
  if (existing?.state === "Deleting") throw notAllowed(`${id} is marked for deletion.`);
  const { envelope } = vm;
  const properties = type.accept({
    id,
    name,
    envelope,
    properties: definition.properties,
    previous: existing?.properties,
  });
  const twin = vm.children.find(
    (other) =>
      other.id !== id &&
      other.properties.publisher === properties.publisher &&
      other.properties.type === properties.type,
  );
  if (twin)
    throw computeError(400, "BadRequest", `${twin.id} already has this publisher and type.`);
  // An ETag of its own keeps it out of the changes of state of its VM.
  const child: Resource = {
    id,
    name,
    type: EXTENSION,
    state: existing ? "Updating" : "Creating",
    properties,
    tags: definition.tags,
    etag: azure.state.nextEtag(),
  };
  const timing = DURATIONS.writeExtension;
  const superseded = azure.state.running(id).filter((other) => other.target === id);
  const operation = startWork(azure, call, {
    type,
    root: withChild(vm, child),
    target: id,
    action: "write",
    timing,
    superseded,
  });
  return reply(
    existing ? 200 : 201,
    renderExtension(child, vm),
    pollingHeaders(azure, call, operation, timing),
  );
}
