import { call, serve } from './service.mjs';

serve(async (request) => {
  const [catalog, stock] = await Promise.all([call('http://catalog/', request), call('http://stock/', request)]);
  const teas = catalog.teas.map((tea) => ({ ...tea, inStock: stock[tea.name] ?? 0 }));
  return { shop: 'The Glass Teapot', catalog: catalog.version, teas };
});
