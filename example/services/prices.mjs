import { serve } from './service.mjs';

serve(() => ({ Assam: 4.5, Sencha: 6, Rooibos: 3.8 }));
