import { Lock, LockOpen, ShieldCheck, ShieldOff } from 'lucide-preact';
import type { VNode } from 'preact';
import type { Load } from '../../../inspect/graph/load.ts';
import type { MtlsMode } from '../../../mesh/peer-authentication.ts';
import { share } from '../../format.ts';

const TONES = { STRICT: 'good', PERMISSIVE: '', DISABLE: 'warn' };

/** What the config allows. */
export const Modes = ({ of }: { readonly of: readonly MtlsMode[] }): VNode => (
  <span class="chips">
    {of.map((mode) => (
      <span key={mode} class={`badge ${TONES[mode]}`} title={`Mutual TLS is ${mode}`}>
        {mode === 'DISABLE' ? 'disabled' : mode.toLowerCase()}
      </span>
    ))}
  </span>
);

/** The weakest of the modes, unless that is the default. */
export function Shield({ modes }: { readonly modes: readonly MtlsMode[] }): VNode | null {
  const [mode] = modes.toSorted();
  if (!mode || mode === 'PERMISSIVE') return null;
  const Icon = mode === 'STRICT' ? ShieldCheck : ShieldOff;
  return (
    <span class={`shield ${TONES[mode]}`} title={`Mutual TLS is ${modes.join(' or ')}`}>
      <Icon />
    </span>
  );
}

export function tlsText({ mutual, plain }: Load): string {
  if (!mutual) return plain ? 'plain text' : '';
  return plain ? `${share(mutual, mutual + plain)} mutual TLS` : 'mutual TLS';
}

/** What the traffic used. */
export function Padlock({ load }: { readonly load: Load }): VNode | null {
  if (!tlsText(load)) return null;
  const Icon = load.plain ? LockOpen : Lock;
  return (
    <Icon class={`tone ${load.plain ? 'warn' : 'good'}`} role="img" aria-label={tlsText(load)} aria-hidden={false} />
  );
}
