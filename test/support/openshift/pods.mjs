// The pods of one namespace, on a thread of their own. On a busy machine the test's thread falls
// seconds behind, and the router would answer 504 for a pod that is healthy.
import { createServer } from "node:http";
import { parentPort } from "node:worker_threads";

const servers = new Map();

parentPort.on("message", ({ action, uid, version }) => {
  if (action === "start") start(uid, version);
  else kill(uid);
});

/** Answers with the pod's port. */
function start(uid, version) {
  const server = createServer(application(version)).listen(0, "127.0.0.1", () => {
    const { port } = server.address();
    if (version.endsWith("-refuses")) server.close();
    parentPort.postMessage(port, []);
  });
  servers.set(uid, server);
}

/** With no grace, so that a pod which goes while it still has traffic costs requests. */
function kill(uid) {
  servers.get(uid).close().closeAllConnections();
  servers.delete(uid);
}

function application(version) {
  let requests = 0;
  return (_request, response) => {
    requests += 1;
    if (version.endsWith("-hangs") || (version.endsWith("-stalls") && requests % 2 === 0)) return;
    response.writeHead(version.endsWith("-500") ? 500 : 200, { version }).end(`${version}\n`);
  };
}
