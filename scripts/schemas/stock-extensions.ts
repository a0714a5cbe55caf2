import { Referee } from '../../test/support/envoy-referee.ts';

/** The source of a module that lists the config types which the Envoy at `program` reports that it was built with. */
export async function stockExtensionsModule(program: string): Promise<string> {
  const envoy = await new Referee(program).start();
  await envoy.stop();
  const { extensions = [], userAgentBuildVersion } = envoy.node;
  const { majorNumber, minorNumber, patch = 0 } = userAgentBuildVersion?.version ?? {};
  const categories: Record<string, string[]> = {};
  for (const { category = '', typeUrls } of extensions) {
    if (typeUrls) categories[category] = [...(categories[category] ?? []), typeUrls.toSorted().join(' ')].sort();
  }
  const sorted = Object.fromEntries(Object.entries(categories).sort());
  return `/** Envoy ${majorNumber}.${minorNumber}.${patch}'s extensions by category, each as its config types with spaces between. */
export const stockExtensions: Readonly<Record<string, readonly string[]>> = ${JSON.stringify(sorted, null, 2)};
`;
}
