import { tmpdir } from 'node:os';
import { resolve } from 'node:path';

/** A socket's path has about 100 bytes, and ours add up to 40. */
const LONGEST = 60;

/** Where a mesh's private folder goes. */
export const socketParent = (): string => (Buffer.byteLength(resolve(tmpdir())) > LONGEST ? '/tmp' : resolve(tmpdir()));
