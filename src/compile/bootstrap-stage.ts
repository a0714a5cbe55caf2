import { query } from '../base/query.ts';
import type { Bootstrap } from '../envoy/types.ts';
import { patchBootstrap } from '../patch/batches.ts';
import { NO_TRACE, type Trace } from '../patch/trace.ts';
import { verifyBootstrap } from '../verify/verify.ts';
import type { Patch } from '../view/patch.ts';
import { type Fault, faultsOf, NO_FAULTS } from './fault.ts';
import type { Build } from './finish.ts';

/** What every bootstrap has, so that a patch which sets one field of these is not faulted for lacking the others. */
const SKELETON: Bootstrap = {
  node: { id: 'proxy', cluster: 'proxy' },
  admin: { address: { socketAddress: { address: '127.0.0.1', portValue: 15000 } } },
  dynamicResources: {
    adsConfig: { apiType: 'DELTA_GRPC', grpcServices: [{ envoyGrpc: { clusterName: 'xds-grpc' } }] },
    cdsConfig: { ads: {} },
    ldsConfig: { ads: {} },
  },
  staticResources: { clusters: [{ name: 'xds-grpc' }, { name: 'sds-grpc' }] },
};

/** The agent makes the real bootstrap. Trying the patches here gives them outcomes, and withholds a bad one. */
export const bootstrapStage = query(
  'bootstrap stage',
  (db, patches: readonly Patch[], build: Build): { readonly trace: Trace; readonly faults: readonly Fault[] } => {
    if (!patches.length) return { trace: NO_TRACE, faults: NO_FAULTS };
    const { value, trace } = patchBootstrap(db, SKELETON, patches);
    return { trace, faults: faultsOf('bootstrap', value, verifyBootstrap(value, build.extensions)) };
  },
);
