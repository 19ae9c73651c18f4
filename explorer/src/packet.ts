const ARRAYS = { u8: Uint8Array, i32: Int32Array, u32: Uint32Array, f32: Float32Array, f64: Float64Array };

interface Reference {
  array?: keyof typeof ARRAYS;
  bytes: [start: number, end: number];
}

/** Reads what `packet.rs` writes. The arrays are views of the buffer. */
export function unpack<T>(buffer: ArrayBuffer): T {
  const body = 4 + new DataView(buffer).getUint32(0, true);
  // This is several times as quick as a reviver.
  const resolved = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    const { array, bytes } = value as Reference;
    if (array) {
      const Type = ARRAYS[array];
      return new Type(buffer, body + bytes[0], (bytes[1] - bytes[0]) / Type.BYTES_PER_ELEMENT);
    }
    const parts = value as Record<string, unknown>;
    for (const key of Object.keys(parts)) parts[key] = resolved(parts[key]);
    return parts;
  };
  return resolved(JSON.parse(new TextDecoder().decode(buffer.slice(4, body)))) as T;
}
