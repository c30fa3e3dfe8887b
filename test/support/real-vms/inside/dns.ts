import { createSocket } from "node:dgram";

const HEADER_BYTES = 12;
const TYPE_A = 1;
const ANSWER = 0x8580;
const NO_SUCH_NAME = 3;

/** Stands in for Azure's resolver. It answers for IPv4 addresses only, and asks no other server. */
export function serveDns(host: string, addressOf: (name: string) => string | undefined) {
  const socket = createSocket("udp4");
  socket.on("message", (query, sender) => {
    socket.send(reply(query, addressOf), sender.port, sender.address);
  });
  socket.bind(53, host);
}

function reply(query: Buffer, addressOf: (name: string) => string | undefined) {
  const labels = [];
  let offset = HEADER_BYTES;
  for (let length; (length = query[offset++]); offset += length) {
    labels.push(query.toString("ascii", offset, offset + length));
  }
  const address = addressOf(labels.join(".").toLowerCase());
  const answers = address && query.readUInt16BE(offset) === TYPE_A ? [record(address)] : [];

  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt16BE(query.readUInt16BE(0), 0);
  header.writeUInt16BE(address ? ANSWER : ANSWER | NO_SUCH_NAME, 2);
  header.writeUInt16BE(1, 4);
  header.writeUInt16BE(answers.length, 6);
  return Buffer.concat([header, query.subarray(HEADER_BYTES, offset + 4), ...answers]);
}

function record(address: string) {
  const sameNameAsQuestion = [0xc0, HEADER_BYTES];
  const typeAndClass = [0, TYPE_A, 0, 1];
  const timeToLive = [0, 0, 0, 0];
  const data = [0, 4, ...address.split(".").map(Number)];
  return Buffer.from([...sameNameAsQuestion, ...typeAndClass, ...timeToLive, ...data]);
}
