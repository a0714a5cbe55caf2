import type { Database } from '../base/database.ts';
import { InputTable } from '../base/input.ts';
import { setting } from '../base/query.ts';
import { TARGETS, type Target, type TargetName } from '../base/target.ts';

// The tables are defined further up, since lowering reads and writes them too.
export { byAge, creationTime, ObjectTable, objects } from '../resources/objects.ts';

const targets = new InputTable<TargetName>();

export function setTarget(db: Database, name: TargetName): void {
  targets.set(db, 'target', name);
}

export const targetOf = setting('target', (db): Target => TARGETS[targets.get(db, 'target') ?? 'glassmesh']);
