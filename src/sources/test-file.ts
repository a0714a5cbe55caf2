const TEST_NAME = /\.test\.ya?ml$/i;

export const hasTestName = (name: string): boolean => TEST_NAME.test(name);

/** A file for `glassmesh test`. The name alone does not tell: `gateway.test.yaml` may hold a test cluster's manifests. */
export const isTestFile = (name: string, text: string): boolean =>
  hasTestName(name) && (/^tests *:/m.test(text) || !/apiVersion|^\W*kind\W{0,2}:|\0/m.test(text));
