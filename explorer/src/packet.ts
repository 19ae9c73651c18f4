const ARRAYS = { u8: Uint8Array, i32: Int32Array, u32: Uint32Array, f32: Float32Array };

type Head = [
  facts: Record<string, unknown>,
  arrays: [name: string, type: keyof typeof ARRAYS, length: number][],
];

/** Reads what `packet.rs` writes. The arrays are views of the buffer. */
export function unpack<T>(buffer: ArrayBuffer): T {
  let offset = 4 + new DataView(buffer).getUint32(0, true);
  const [facts, arrays]: Head = JSON.parse(new TextDecoder().decode(buffer.slice(4, offset)));
  for (const [name, type, length] of arrays) {
    const array = new ARRAYS[type](buffer, offset, length);
    facts[name] = array;
    offset += 4 * Math.ceil(array.byteLength / 4);
  }
  return facts as T;
}
