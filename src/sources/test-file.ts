const TEST_NAME = /\.test\.ya?ml$/i;
/** Also in UTF-16. */
const MANIFEST_KEY = /apiVersion|a\0p\0i\0V|^\W{0,99}kind\W{0,2}:/m;

export const hasTestName = (name: string): boolean => TEST_NAME.test(name);

/** A file for `glassmesh test`. The name alone does not tell: `gateway.test.yaml` may hold a test cluster's manifests. */
export const isTestFile = (name: string, text: string): boolean =>
  hasTestName(name) && (/^tests *:/m.test(text) || !MANIFEST_KEY.test(text));
