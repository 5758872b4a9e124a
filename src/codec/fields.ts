// The field types that users declare, and the TypeScript types that follow from them.

export interface Scalars {
  string: string;
  number: number;
  int32: number;
  bigint: bigint;
  boolean: boolean;
  bytes: Buffer;
}

/** Emitted as `In`, received as `T`. */
export interface Codec<T, In = T> {
  readonly types?: [T, In];
}

/** What `value` and `flatbuffer` really return. Plain data, so that a second copy of this package can read it. */
export type CodecSpec =
  { readonly codec: 'value' } | { readonly codec: 'flatbuffer'; readonly table: new () => unknown };

/**
 * Plain nested data, unchanged on arrival: objects, arrays, Map, Set, Date, bytes and scalars.
 * Every edge refuses anything else. Slower than a scalar.
 */
export function value<T>(): Codec<T> {
  const spec: CodecSpec & Codec<T> = { codec: 'value' };
  return spec;
}

/** A finished FlatBuffers table, emitted as bytes and read in place through its generated class. */
export function flatbuffer<T>(table: new () => T): Codec<T, T | Uint8Array> {
  const spec: CodecSpec & Codec<T, T | Uint8Array> = { codec: 'flatbuffer', table };
  return spec;
}

/** A trailing `?` also allows null. Left out or undefined, it arrives as null. */
export type FieldType = keyof Scalars | `${keyof Scalars}?` | Codec<unknown, unknown>;
export type Fields = Readonly<Record<string, FieldType>>;

type Received<T> = T extends keyof Scalars
  ? Scalars[T]
  : T extends `${infer S extends keyof Scalars}?`
    ? Scalars[S] | null
    : T extends Codec<infer V, unknown>
      ? V
      : never;
type Given<T> = T extends 'bytes'
  ? Uint8Array
  : T extends 'bytes?'
    ? Uint8Array | null
    : T extends string
      ? Received<T>
      : T extends Codec<unknown, infer In>
        ? In
        : never;

/** A plain object with exactly the declared fields. It is the receiver's to keep for as long as it likes. */
export type Tuple<F extends Fields> = { readonly [K in keyof F]: Received<F[K]> };

/** What `emit` takes. Properties that are not declared are left out. */
export type Emit<F extends Fields> = {
  readonly [K in keyof F as F[K] extends `${string}?` ? never : K]: Given<F[K]>;
} & {
  readonly [K in keyof F as F[K] extends `${string}?` ? K : never]?: Given<F[K]> | undefined;
};

/** Keys are equal as a Map's are (0 and -0, NaN and NaN), bytes by content. `int32` and `number` mix. */
export type Key = string | number | bigint | boolean | null;
