// One bidirectional gRPC stream, on Node's own HTTP/2.
import http2 from "node:http2";
import net from "node:net";

// A message is preceded by a byte that says whether it is compressed, and by its length.
const PREFIX_BYTES = 5;
const [VARINT, LENGTH_DELIMITED] = [0, 2];

function varint(number) {
  const bytes = [];
  for (; number >= 128; number = Math.floor(number / 128)) bytes.push((number % 128) + 128);
  return Buffer.from([...bytes, number]);
}

// Takes {field number: value}. A value is an unsigned integer, a string or another such object,
// or an array of those for a repeated field.
export function encode(fields) {
  const entries = Object.entries(fields).flatMap(([field, value]) => [value].flat().map((each) => [field, each]));
  const parts = entries.flatMap(([field, value]) => {
    if (typeof value === "number") return [varint(field * 8 + VARINT), varint(value)];
    const bytes = typeof value === "string" ? Buffer.from(value) : encode(value);
    return [varint(field * 8 + LENGTH_DELIMITED), varint(bytes.length), bytes];
  });
  return Buffer.concat(parts);
}

// `address` is "unix:PATH" or "HOST:PORT".
export function openStream(address, method) {
  const session = address.startsWith("unix:")
    ? http2.connect("http://localhost", { createConnection: () => net.connect(address.slice(5)) })
    : http2.connect(`http://${address}`);
  session.on("error", () => {}); // the stream reports it too
  const headers = { ":method": "POST", ":path": method, "content-type": "application/grpc", te: "trailers" };
  const call = session.request(headers);
  let status = {};
  for (const event of ["response", "trailers"]) call.on(event, (fields) => (status = fields));

  return {
    send(message) {
      const prefix = Buffer.alloc(PREFIX_BYTES);
      prefix.writeUInt32BE(message.length, 1);
      call.write(Buffer.concat([prefix, message]));
    },

    async *messages() {
      let unread = Buffer.alloc(0);
      try {
        for await (const chunk of call) {
          unread = Buffer.concat([unread, chunk]);
          while (unread.length >= PREFIX_BYTES) {
            const end = PREFIX_BYTES + unread.readUInt32BE(1);
            if (unread.length < end) break;
            yield unread.subarray(PREFIX_BYTES, end);
            unread = unread.subarray(end);
          }
        }
      } catch (error) {
        // The engine may reset the stream once it has sent its status.
        if (!status["grpc-status"]) throw error;
      } finally {
        session.destroy();
      }
      if (status["grpc-status"] !== "0") {
        const why = decodeURIComponent(status["grpc-message"] ?? "no reason was given");
        throw new Error(`The engine ended the stream: ${why}`);
      }
    },
  };
}
