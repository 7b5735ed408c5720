// Decodes protobuf messages by a schema that Botfray writes, into the shape of protobuf's own JSON
// (the .proto's field names, enums by name, defaults present).

// Field types, as numbered in descriptor.proto.
const [DOUBLE, FLOAT, INT64, UINT64, INT32, FIXED64, FIXED32, BOOL, STRING] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const [MESSAGE, BYTES, UINT32, ENUM, SFIXED32, SFIXED64, SINT32, SINT64] = [11, 12, 13, 14, 15, 16, 17, 18];
const WIDE = [INT64, UINT64, FIXED64, SFIXED64, SINT64];
const LENGTH_DELIMITED = 2;

class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get more() {
    return this.at < this.bytes.length;
  }

  varint() {
    let byte = this.bytes[this.at++];
    if (byte < 0x80) return BigInt(byte);
    let value = BigInt(byte & 0x7f);
    for (let shift = 7n; byte & 0x80; shift += 7n) {
      byte = this.bytes[this.at++];
      value |= BigInt(byte & 0x7f) << shift;
    }
    return value;
  }

  // Returns a varint's low 32 bits, with a sign. It is several times quicker than making a BigInt.
  int32() {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = this.bytes[this.at++];
      if (shift < 32) value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  take(length = this.int32() >>> 0) {
    return this.bytes.subarray(this.at, (this.at += length));
  }

  fixed(length) {
    const part = this.take(length);
    return new DataView(part.buffer, part.byteOffset, length);
  }
}

const unzigzag = (value) => (value >> 1n) ^ -(value & 1n);
const text = new TextDecoder();

const READERS = {
  [DOUBLE]: (reader) => reader.fixed(8).getFloat64(0, true),
  [FLOAT]: (reader) => reader.fixed(4).getFloat32(0, true),
  [INT64]: (reader) => String(BigInt.asIntN(64, reader.varint())),
  [UINT64]: (reader) => String(reader.varint()),
  [INT32]: (reader) => reader.int32(),
  [FIXED64]: (reader) => String(reader.fixed(8).getBigUint64(0, true)),
  [FIXED32]: (reader) => reader.fixed(4).getUint32(0, true),
  [BOOL]: (reader) => reader.varint() !== 0n,
  [STRING]: (reader) => text.decode(reader.take()),
  [MESSAGE]: (reader, field, schema) => decodeBytes(schema, field.message, reader.take()),
  [BYTES]: (reader) => btoa(String.fromCharCode(...reader.take())),
  [UINT32]: (reader) => reader.int32() >>> 0,
  [ENUM]: (reader, field) => {
    const number = reader.int32();
    return field.names[number] ?? number;
  },
  [SFIXED32]: (reader) => reader.fixed(4).getInt32(0, true),
  [SFIXED64]: (reader) => String(reader.fixed(8).getBigInt64(0, true)),
  [SINT32]: (reader) => Number(unzigzag(reader.varint())),
  [SINT64]: (reader) => String(unzigzag(reader.varint())),
};

function defaultOf(field) {
  if (field.repeated) return [];
  if (field.type === ENUM) return field.names[0];
  if (field.type === STRING || field.type === BYTES) return "";
  if (field.type === BOOL) return false;
  return WIDE.includes(field.type) ? "0" : 0;
}

export function decodeBytes(schema, name, bytes) {
  const fields = schema[name];
  const message = {};
  for (const field of Object.values(fields)) {
    if (!field.optional) message[field.name] = defaultOf(field);
  }
  const reader = new Reader(bytes);
  while (reader.more) {
    const tag = reader.int32();
    const field = fields[tag >>> 3];
    const wireType = tag & 7;
    const read = READERS[field?.type];
    if (!field) {
      if (wireType === 0) reader.varint();
      else reader.take({ 1: 8, 5: 4 }[wireType]);
    } else if (!field.repeated) {
      message[field.name] = read(reader, field, schema);
    } else if (wireType === LENGTH_DELIMITED && ![STRING, BYTES, MESSAGE].includes(field.type)) {
      for (const packed = new Reader(reader.take()); packed.more; ) message[field.name].push(read(packed, field, schema));
    } else {
      message[field.name].push(read(reader, field, schema));
    }
  }
  return message;
}

export function decode(schema, name, base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return decodeBytes(schema, name, bytes);
}
