import { captureScript, installCapture, type RuleSystem } from '../../agent/capture/install.ts';
import { type CaptureTexts, captureSettings } from '../../resources/capture-settings.ts';
import { write } from '../output/output.ts';

interface CaptureFlags extends CaptureTexts {
  readonly proxyUid: number;
  readonly statusPort: number;
  readonly rules?: RuleSystem;
  readonly dryRun?: boolean;
  readonly remove?: boolean;
}

export async function run(_operands: string[], flags: CaptureFlags): Promise<number> {
  const { rules = 'nftables', proxyUid, statusPort } = flags;
  const capture = flags.remove ? undefined : { settings: captureSettings(flags), proxyUid, statusPort };
  if (flags.dryRun) {
    await write(([4, 6] as const).map((family) => `# IPv${family}\n${captureScript(rules, capture, family)}`).join(''));
    return 0;
  }
  const families = installCapture(rules, capture).map((family) => `IPv${family}`);
  await write(`${capture ? 'Set' : 'Removed'} the ${rules} rules for ${families.join(' and ')}\n`);
  return 0;
}
