import type { FieldPath } from '../../../base/diagnostic.ts';
import { objects } from '../../../mesh/objects.ts';
import { MANAGER_NAME } from '../../../patch/filters.ts';
import { isRoutePatch } from '../../../patch/kinds.ts';
import { idOf, type ResourceOf } from '../../../resources/kinds.ts';
import type { Patch } from '../../../view/patch.ts';
import { headerUsesOf } from '../headers.ts';
import { addedFilters, type Manager, managersOf } from '../managers.ts';
import { ownerOf } from '../routes.ts';
import type { Finding, Rule } from '../rule.ts';
import { atValue, type Survey } from '../survey.ts';
import type { View } from '../views.ts';
import { titleOf } from '../words.ts';

interface Undoing {
  readonly happens: (manager: Manager, removes: boolean) => boolean;
  readonly why: string;
  readonly help: string;
}

/** The response headers that the connection manager writes after routes and filters have had their turn. */
const UNDONE = new Map<string, Undoing>([
  [
    'server',
    {
      happens: ({ config: { serverHeaderTransformation: mode } }, removes) =>
        !mode || (removes && mode === 'APPEND_IF_ABSENT'),
      why: 'the connection manager sets it afterwards, as its server_header_transformation is not PASS_THROUGH',
      help: `also MERGE server_header_transformation: PASS_THROUGH into the NETWORK_FILTER ${MANAGER_NAME}, or set proxyHeaders.server.disabled: true in the proxy's config`,
    },
  ],
  [
    'date',
    {
      happens: (_, removes) => removes,
      why: 'the connection manager adds it afterwards to every response that has none',
      help: 'remove this entry: Envoy has no setting that leaves the date out',
    },
  ],
  [
    'x-envoy-decorator-operation',
    {
      happens: (manager) =>
        isInbound(manager) &&
        !!manager.config.tracing &&
        !!manager.routes?.virtualHosts?.some(({ routes }) =>
          routes?.some(({ decorator }) => decorator && decorator.propagate !== false),
        ),
      why: "the connection manager adds it afterwards, from the route's decorator",
      help: 'instead, MERGE decorator: {propagate: false} into the inbound HTTP_ROUTE',
    },
  ],
  [
    'x-request-id',
    {
      happens: ({ config }) => config.alwaysSetRequestIdInResponse === true,
      why: 'the connection manager sets it afterwards, for always_set_request_id_in_response',
      help: 'take always_set_request_id_in_response out of the patch that sets it',
    },
  ],
]);

const isInbound = ({ listener }: Manager): boolean => listener === 'virtualInbound';

function managersUnder(view: View, patch: Patch): Manager[] {
  const { context } = patch.match;
  return managersOf(view).filter((manager) =>
    patch.applyTo === 'HTTP_FILTER'
      ? addedFilters(view, manager).some(
          (each) => each.patch.object === patch.object && each.patch.index === patch.index,
        )
      : isRoutePatch(patch) && (!context || isInbound(manager) === (context === 'SIDECAR_INBOUND')),
  );
}

function judge(
  name: string,
  removes: boolean,
  managers: () => readonly [View, readonly Manager[]][],
  subject: string,
): Pick<Finding, 'message' | 'help'> | undefined {
  const undoing = UNDONE.get(name);
  // A match can narrow a route patch to some listeners, so one listener that keeps the change gives it the benefit of the doubt.
  const [view, [manager] = []] =
    (undoing && managers().find(([, all]) => all.length && all.every((each) => undoing.happens(each, removes)))) ?? [];
  if (!undoing || !view || !manager) return undefined;
  return {
    message: `${subject} ${removes ? 'removes' : 'sets'} the response header "${name}" in vain: on "${manager.listener}" of ${view.proxy.id}, ${undoing.why}`,
    help: undoing.help,
  };
}

function editsOf({ spec }: ResourceOf<'VirtualService'>): { name: string; removes: boolean; path: FieldPath }[] {
  return (spec.http ?? []).flatMap((rule, index) =>
    [
      { holder: rule, at: [] as FieldPath },
      ...(rule.route ?? []).map((holder, each) => ({ holder, at: ['route', each] })),
    ].flatMap(({ holder, at }) => {
      const { remove = [], set, add } = holder.headers?.response ?? {};
      const path = ['spec', 'http', index, ...at, 'headers', 'response'];
      return [
        ...remove.map((name, each) => ({ name, removes: true, path: [...path, 'remove', each] })),
        ...Object.keys({ ...set, ...add }).map((name) => ({
          name,
          removes: false,
          path: [...path, set?.[name] === undefined ? 'add' : 'set', name],
        })),
      ];
    }),
  );
}

function* inVirtualServices({ db, views }: Survey): Iterable<Finding> {
  for (const resource of objects('VirtualService').all(db)) {
    const object = idOf(resource);
    const serves = ({ routes }: Manager): boolean =>
      !!routes?.virtualHosts?.some((host) => host.routes?.some((route) => ownerOf(route) === object));
    // Clients outside the mesh are whom it matters for, so the gateways decide where there are any.
    const managers = (): [View, Manager[]][] => {
      const all = views
        .map((view): [View, Manager[]] => [view, managersOf(view).filter(serves)])
        .filter(([, some]) => some.length);
      const atEdge = all.filter(([{ proxy }]) => proxy.role === 'gateway');
      return atEdge.length ? atEdge : all;
    };
    for (const { name, removes, path } of editsOf(resource)) {
      const verdict = judge(name.toLowerCase(), removes, managers, object);
      if (verdict) yield { object, path, ...verdict };
    }
  }
}

export const headerChangeUndone: Rule = {
  code: 'header-change-undone',
  severity: 'warning',
  explanation: `A route, a VirtualService or a filter removes or sets a response header that the connection manager writes
    after them, so the client gets it all the same. For server, turn that off with server_header_transformation:
    PASS_THROUGH, or with proxyHeaders.server.disabled.`,
  *check(survey) {
    for (const { patch, applied } of survey.runs) {
      for (const { phase, name, action, path } of headerUsesOf(patch)) {
        if (phase !== 'response' || action === 'read') continue;
        const verdict = judge(
          name,
          action === 'remove',
          () => applied.map((view) => [view, managersUnder(view, patch)]),
          titleOf(patch),
        );
        if (verdict) yield { ...atValue(patch, path), ...verdict };
      }
    }
    yield* inVirtualServices(survey);
  },
};
