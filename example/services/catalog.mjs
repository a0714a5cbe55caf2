import { call, serve } from './service.mjs';

const version = process.env.VERSION;
const NOTES = { Assam: 'malty', Sencha: 'grassy', Rooibos: 'sweet' };

// v2, the canary, adds tasting notes.
serve(async (request) => {
  const prices = await call('http://prices/', request);
  const teas = Object.entries(NOTES).map(([name, notes]) => ({
    name,
    price: prices[name],
    ...(version === 'v2' && { notes }),
  }));
  return { version, teas };
});
