import { serve } from './service.mjs';

serve(() => ({ Assam: 12, Sencha: 3, Rooibos: 0 }));
