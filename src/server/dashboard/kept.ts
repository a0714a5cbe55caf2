const KEEP_MS = 60_000;

/** Works a value out once for each revision of the mesh, and lets go of it after a while. */
export function kept<Value>(revision: () => string, compute: () => Value): () => Value {
  let known: { readonly revision: string; readonly value: Value } | undefined;
  let timer: NodeJS.Timeout | undefined;
  return () => {
    if (known?.revision === revision()) return known.value;
    clearTimeout(timer);
    timer = setTimeout(() => {
      known = undefined;
    }, KEEP_MS).unref();
    known = { value: compute(), revision: revision() };
    return known.value;
  };
}
