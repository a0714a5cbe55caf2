#!/usr/bin/env node
import { versionLine } from './version.ts';

// Scripts ask for the version to see that the program is there, and the option parser would be most of that wait.
if (process.argv.length === 3 && process.argv[2] === 'version') console.log(versionLine);
else await import('./run.ts');
