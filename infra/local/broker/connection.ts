import type { Socket } from "node:net";
import rhea, { type EventContext, type Receiver, type Sender } from "rhea";
import { Claims, entityPath } from "./claims.ts";
import { refusalOf, unsupported } from "./errors.ts";
import { acceptMessages, answerRequests } from "./incoming-link.ts";
import { manage } from "./management.ts";
import { MAX_MESSAGE_SIZE } from "./message.ts";
import type { Namespace } from "./namespace.ts";
import { feedReceiver } from "./outgoing-link.ts";

const CBS = "$cbs";
const MANAGEMENT = "/$management";
/** rhea buffers frames of any size, so a client may send little before it authenticates. */
const MAX_BYTES_WITHOUT_CLAIM = 64 * 1024;

const OPTIONS = {
  // Links get credit only once they are authorised.
  receiver_options: { autoaccept: false, credit_window: 0, max_message_size: MAX_MESSAGE_SIZE },
  sender_options: { autosettle: true, treat_modified_as_released: false },
  tcp_no_delay: true,
  // The typings ask for it, although an accepted connection dials nothing.
  port: 0,
};

/** Speaks Service Bus's dialect of AMQP to one client. */
export function serveConnection(socket: Socket, namespace: Namespace, key: string): void {
  const container = rhea.create_container();
  container.sasl_server_mechanisms.enable_anonymous();
  const connection = container.create_connection({ ...OPTIONS });
  const claims = new Claims(key);
  const feeds = new Map<Sender, () => void>();

  function openIncoming(link: Receiver): void {
    const path = entityPath(link.target?.address ?? "");
    if (path === CBS) {
      answerRequests(link, (_operation, token) => {
        claims.grant(token);
        return {};
      });
      return;
    }
    claims.require(path);
    if (path.endsWith(MANAGEMENT)) {
      const queue = namespace.queue(path.slice(0, -MANAGEMENT.length));
      answerRequests(link, (operation, body) => manage(queue, operation, body));
    } else {
      acceptMessages(link, namespace.queue(path));
    }
  }

  function openOutgoing(link: Sender): void {
    const path = entityPath(link.source?.address ?? "");
    if (path === CBS) return;
    claims.require(path);
    if (path.endsWith(MANAGEMENT)) return;
    if (link.source.filter) throw unsupported("sessions");
    feeds.set(link, feedReceiver(link, namespace.queue(path)));
  }

  function stopFeeds(which: (link: Sender) => boolean): void {
    for (const [link, stop] of feeds) {
      if (!which(link)) continue;
      stop();
      feeds.delete(link);
    }
  }

  connection.on("receiver_open", ({ receiver }: EventContext) => attach(receiver, openIncoming));
  connection.on("sender_open", ({ sender }: EventContext) => attach(sender, openOutgoing));
  connection.on("sender_close", ({ sender }: EventContext) => stopFeeds((link) => link === sender));
  connection.on("session_close", ({ session }: EventContext) => {
    stopFeeds((link) => link.session === session);
  });
  // A client may close these with an error, which rhea throws unless someone listens.
  connection.on("receiver_close", () => {}).on("connection_close", () => {});
  for (const event of ["error", "protocol_error", "disconnected"]) {
    container.on(event, () => socket.destroy());
  }

  socket.on("data", () => {
    if (claims.isEmpty && socket.bytesRead > MAX_BYTES_WITHOUT_CLAIM) socket.destroy();
  });
  socket.once("close", () => {
    // Ends rhea's heartbeat, which otherwise outlives a socket that was destroyed.
    connection.eof();
    stopFeeds(() => true);
    namespace.loseLocksOf(connection);
  });
  connection.accept(socket);
}

function attach<Link extends Sender | Receiver>(
  link: Link | undefined,
  open: (link: Link) => void,
): void {
  if (!link) return;
  try {
    open(link);
    link.set_source({ address: link.source?.address });
    link.set_target({ address: link.target?.address });
  } catch (error) {
    const { condition, description } = refusalOf(error);
    link.close({ condition, description });
  }
}
