import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { workloadKey } from '../../mesh/mixer/peers.ts';
import { substitute } from '../../resources/mixer/expression/evaluate.ts';
import { isLiteral, literal } from '../../resources/mixer/expression/expression.ts';
import { rulesAt } from '../../view/mixer/site.ts';
import { mixerViewOf, siteOf } from '../../view/mixer/sites.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';

const needsCertificate = (name: string): boolean =>
  workloadKey(name, 'source') !== undefined || /^source\.(principal|namespace|serviceAccount)$/.test(name);

/** The rules whose checks some callers of a port meet, and a caller without a certificate never does. */
export function checksForKnownCallers(db: Database, proxy: ResolvedProxy, port: number): ObjectId[] {
  const view = mixerViewOf(db, proxy);
  return (view?.rules ?? []).flatMap((rule) => {
    const variants = view ? rulesAt(rule, siteOf(view, 'inbound', 'http', port), 'check') : [];
    const isAvoided = variants.every(({ match, actions }) => {
      const anonymous = substitute(match, ({ name, type }) => (needsCertificate(name) ? literal(type) : undefined));
      return actions.length > 0 && isLiteral(anonymous) && !anonymous.value;
    });
    return variants.length && isAvoided ? rule.id : [];
  });
}
