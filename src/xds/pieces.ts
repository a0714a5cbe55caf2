/**
 * Bytes that are kept. Few of them are kept as text, one character for each: V8 collects its whole heap for every 64 MB
 * of buffers that last, so with a buffer for each workload a change would cost the square of the mesh's size.
 */
export type Piece = Uint8Array | string;

/** Bytes that go on the wire one after another, and that other messages may share. */
export type Pieces = readonly Piece[];

/** From this size on, a piece is never copied. */
export const LARGE_BYTES = 16 * 1024;

export function sizeOf(pieces: Pieces): number {
  let size = 0;
  for (let at = 0; at < pieces.length; at++) size += (pieces[at] as Piece).length;
  return size;
}

export const forKeeping = (bytes: Buffer): Piece => (bytes.length < LARGE_BYTES ? bytes.toString('latin1') : bytes);

export const partOf = (piece: Piece, start?: number, end?: number): Piece =>
  typeof piece === 'string' ? piece.slice(start, end) : piece.subarray(start, end);

export function concat(pieces: Pieces): Buffer {
  const bytes = Buffer.allocUnsafe(sizeOf(pieces));
  let at = 0;
  for (const piece of pieces) {
    if (typeof piece === 'string') bytes.write(piece, at, 'latin1');
    else bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

/** The same bytes, with each stretch of text and of shorter buffers copied into one. */
export function joinSmall(pieces: Pieces, largeBytes: number): readonly Uint8Array[] {
  const joined: Uint8Array[] = [];
  let start = 0;
  for (const [at, piece] of pieces.entries()) {
    if (typeof piece === 'string' || piece.length < largeBytes) continue;
    if (at > start) joined.push(concat(pieces.slice(start, at)));
    joined.push(piece);
    start = at + 1;
  }
  if (start < pieces.length) joined.push(concat(pieces.slice(start)));
  return joined;
}
